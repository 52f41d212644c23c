import "@angular/compiler";
import { Component, provideZonelessChangeDetection, signal } from "@angular/core";
import { bootstrapApplication } from "@angular/platform-browser";
import { provideRouter, RouterOutlet } from "@angular/router";

const template = `@if (page(); as page) {
  <main>
    <h1>{{ page.title }}</h1>
    @for (text of page.paragraphs; track text) { <p>{{ text }}</p> }
    <ul>@for (link of page.links; track link) { <li><a [href]="link">{{ link }}</a></li> }</ul>
  </main>
}`;

function article(path) {
  class Article {
    page = signal(undefined);
    constructor() {
      fetch(`/api/${path}.json`).then(async (response) => this.page.set(await response.json()));
    }
  }
  return { path, component: Component({ selector: `app-${path || "home"}`, template })(Article) };
}

// As in Angular's own guide, an unknown URL leads to the home page.
const routes = [...["", "tides", "boats"].map(article), { path: "**", redirectTo: "" }];
const root = { selector: "app-root", imports: [RouterOutlet], template: "<router-outlet />" };
bootstrapApplication(Component(root)(class App {}), {
  providers: [provideZonelessChangeDetection(), provideRouter(routes)],
});
