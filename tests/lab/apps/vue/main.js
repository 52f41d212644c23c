import { createApp, h, ref } from "vue";

const page = ref();
fetch(`/api${location.pathname}.json`).then(async (response) => (page.value = await response.json()));

const article = ({ title, paragraphs, links }) => [
  h("h1", title),
  ...paragraphs.map((text) => h("p", text)),
  h("ul", links.map((href) => h("li", h("a", { href }, href)))),
];
createApp(() => h("main", page.value && article(page.value))).mount("#app");
