// A site whose pages are behind ALTCHA. Usage: node server.mjs PORT AUTO PAGES_AS_JSON
import { randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { createChallenge, verifySolution } from "altcha-lib";
import { deriveKey } from "altcha-lib/algorithms/pbkdf2";

const [port, auto, pagesAsJson] = process.argv.slice(2);
const pages = JSON.parse(pagesAsJson);
const keys = { deriveKey, hmacSignatureSecret: randomUUID() };
const pass = `pass=${randomUUID()}`;
const gate = `<!doctype html><html lang="en"><head><title>One moment</title>
  <script async defer type="module" src="/npm/altcha/dist/main/altcha.js"></script></head>
  <body><h1>Verify that you are human</h1>
  <form method="post"><altcha-widget challenge="/challenge" auto="${auto}"></altcha-widget></form>
  <script>
    document.querySelector("altcha-widget").addEventListener("verified", () => {
      setTimeout(() => document.forms[0].submit());
    });
  </script></body></html>`;

async function isSolved(request) {
  const payload = new URLSearchParams(await text(request)).get("altcha");
  return payload && (await verifySolution({ ...JSON.parse(atob(payload)), ...keys })).verified;
}

createServer(async (request, response) => {
  const send = (status, headers, body) => response.writeHead(status, headers).end(body);
  if (request.url === "/challenge") {
    const work = { algorithm: "PBKDF2/SHA-256", cost: 5000, counter: 200 };
    const challenge = await createChallenge({ ...work, ...keys });
    return send(200, { "Content-Type": "application/json" }, JSON.stringify(challenge));
  }
  if (!(request.url in pages)) return send(404, {}, "Not found");
  if (request.method === "POST" && (await isSolved(request))) {
    return send(303, { Location: request.url, "Set-Cookie": `${pass}; Path=/` });
  }
  const page = request.headers.cookie?.includes(pass) ? pages[request.url] : gate;
  send(200, { "Content-Type": "text/html; charset=utf-8" }, page);
}).listen(Number(port), "127.0.0.1");
