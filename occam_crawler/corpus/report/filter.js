const text = document.getElementById("filter");
const outcome = document.getElementById("outcome");
const rows = [...document.querySelectorAll("#failures tbody tr")];

function filter() {
  const words = text.value.toLowerCase().split(/\s+/);
  for (const row of rows) {
    const said = row.dataset.search.toLowerCase();
    const fits = !outcome.value || row.dataset.outcome === outcome.value;
    row.hidden = !(fits && words.every((word) => said.includes(word)));
  }
  document.getElementById("shown").textContent = rows.filter((row) => !row.hidden).length;
}

text?.addEventListener("input", filter);
outcome?.addEventListener("change", filter);
