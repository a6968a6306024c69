"""A correct receiver for both providers, to start from. It stores to SQLite.

    apt install python3-flask python3-jwt && python3 app.py
    hooksim check iorq --to http://localhost:3000/webhooks/iorq --probe-cmd 'python3 effects.py'
"""
import base64
import hashlib
import hmac
import json
import os
import sqlite3
import time
from contextlib import closing

import jwt
from flask import Flask, abort, request
from werkzeug.serving import make_server

# The defaults are hooksim's development secrets. Remove them before you deploy.
SIGNATURE_KEY = os.environ.get("QI_SIGNATURE_KEY") or "hooksim-development-signature-key"
IORQ_SECRET = os.environ.get("IORQ_SECRET") or "whsec_d2hzZWNfaG9va3NpbURldmVsb3BtZW50U2VjcmV0MDAwMDAwMQ=="
DATABASE = os.environ.get("DATABASE", "ledger.db")

app = Flask(__name__)


def book(key, ref):
    """Stores the key and the booking in one transaction, unless the key is known."""
    with closing(sqlite3.connect(DATABASE)) as db, db:
        if db.execute("INSERT OR IGNORE INTO seen VALUES (?)", (key,)).rowcount:
            db.execute("INSERT INTO bookings VALUES (?)", (ref,))


@app.post("/webhooks/qidtvm")
def qidtvm():
    body = request.get_data()  # the raw bytes, before any parsing
    digest = hashlib.md5(body).hexdigest()
    try:
        claims = jwt.decode(request.headers.get("SIGNATURE", ""), SIGNATURE_KEY, algorithms=["HS256"])
    except jwt.InvalidTokenError:
        abort(401)
    if claims.get("uri") != app.config["QI_URL"] or claims.get("payload_md5") != digest:
        abort(401)

    event = json.loads(body)
    if event["webhook_type"] == "settlement.payment_batch_status_change":
        book(digest, event["data"]["external_id"])
    return "", 204  # for duplicates and other types too


def signed_by_iorq(body, headers):
    """The Standard Webhooks check. The standardwebhooks package does the same."""
    timestamp = headers.get("webhook-timestamp", "")
    if not (timestamp.isascii() and timestamp.isdigit()) or abs(time.time() - float(timestamp)) > 300:
        return False
    key = base64.b64decode(IORQ_SECRET.removeprefix("whsec_"))
    content = f"{headers.get('webhook-id', '')}.{timestamp}.".encode() + body
    expected = b"v1," + base64.b64encode(hmac.digest(key, content, "sha256"))
    # During a rotation there are two signatures.
    return any(hmac.compare_digest(expected, one.encode()) for one in headers.get("webhook-signature", "").split())


@app.post("/webhooks/iorq")
def iorq():
    body = request.get_data()
    if not signed_by_iorq(body, request.headers):
        abort(401)

    event = json.loads(body)
    # In production the envelope's id changes on every delivery, and the loan's id is null.
    if event.get("type") == "installment.settled":
        book(event["idempotency_key"], event["data"]["loan"]["originator_code"])
    return "", 204


if __name__ == "__main__":
    with closing(sqlite3.connect(DATABASE)) as db:
        db.executescript("CREATE TABLE IF NOT EXISTS seen (key TEXT PRIMARY KEY); CREATE TABLE IF NOT EXISTS bookings (ref TEXT);")
    server = make_server("127.0.0.1", int(os.environ.get("PORT", 3000)), app, threaded=True)
    base = f"http://localhost:{server.server_port}"
    app.config["QI_URL"] = os.environ.get("QI_URL") or f"{base}/webhooks/qidtvm"
    print("listening on", base, flush=True)
    server.serve_forever()
