// Reads a key directory and messages as JSON, and prints "valid" or the error for each message.
import { readFileSync } from "node:fs";
import { verify as verifyMessage } from "http-message-sig";
import { helpers, jwkToKeyID, verify } from "web-bot-auth";
import { verifierFromJWK } from "web-bot-auth/crypto";

const { directory, messages } = JSON.parse(readFileSync(0, "utf8"));
const [key] = directory.keys;
const keyId = await jwkToKeyID(key, helpers.WEBCRYPTO_SHA256, helpers.BASE64URL_DECODE);
const checkSignature = await verifierFromJWK(key);

function check(data, signature, parameters) {
  if (parameters.keyid !== keyId) throw new Error("unknown key");
  return checkSignature(data, signature, parameters);
}

function judge({ url, headers, is_directory }) {
  return is_directory
    ? verifyMessage({ request: new Request(url), response: new Response("", { headers }) }, check)
    : verify(new Request(url, { headers }), check);
}

const verdicts = messages.map((each) => judge(each).then(() => "valid", (error) => error.message));
console.log(JSON.stringify(await Promise.all(verdicts)));
