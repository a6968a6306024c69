// A correct receiver for both providers, to start from:  npm ci && node server.js
import { createHash } from "node:crypto";
import express from "express";
import { jwtVerify } from "jose";
import { Webhook } from "standardwebhooks";

// The defaults are hooksim's development secrets. Remove them before you deploy.
const signatureKey = new TextEncoder().encode(process.env.QI_SIGNATURE_KEY || "hooksim-development-signature-key");
const verifier = new Webhook(process.env.IORQ_SECRET || "whsec_d2hzZWNfaG9va3NpbURldmVsb3BtZW50U2VjcmV0MDAwMDAwMQ==");

// This stands in for a database. There, book is one transaction, with a unique index on key.
const seen = new Set();
const bookings = new Map();
function book(key, ref) {
  if (seen.has(key)) return;
  seen.add(key);
  bookings.set(ref, (bookings.get(ref) ?? 0) + 1);
}

const app = express();
const raw = express.raw({ type: () => true, limit: "10mb" }); // express.json() would lose the signed bytes

app.post("/webhooks/qidtvm", raw, async (req, res) => {
  const digest = createHash("md5").update(req.body ?? "").digest("hex");
  const token = await jwtVerify(req.get("SIGNATURE") ?? "", signatureKey, { algorithms: ["HS256"] }).catch(() => null);
  const registeredURL = process.env.QI_URL || `${base()}/webhooks/qidtvm`;
  if (token?.payload.uri !== registeredURL || token.payload.payload_md5 !== digest) return res.sendStatus(401);

  const event = JSON.parse(req.body);
  if (event.webhook_type === "settlement.payment_batch_status_change") book(digest, event.data.external_id);
  res.sendStatus(200); // for duplicates and other types too
});

app.post("/webhooks/iorq", raw, (req, res) => {
  let event;
  try {
    event = verifier.verify(req.body, req.headers);
  } catch {
    return res.sendStatus(401);
  }
  // In production the envelope's id changes on every delivery, and the loan's id is null.
  if (event.type === "installment.settled") book(event.idempotency_key, event.data.loan.originator_code);
  res.sendStatus(200);
});

// The probe. Serve it in tests only.
app.get("/effects", (req, res) => res.type("text").send(String(bookings.get(req.query.ref) ?? 0)));

const base = () => `http://localhost:${server.address().port}`;
const server = app.listen(process.env.PORT ?? 3000, "127.0.0.1", (error) => {
  if (error) throw error;
  console.log("listening on", base());
});
