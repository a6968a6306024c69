"""The probe: prints how many bookings there are for $HOOKSIM_REF."""
import os
import sqlite3

db = sqlite3.connect(os.environ.get("DATABASE", "ledger.db"))
print(db.execute("SELECT count(*) FROM bookings WHERE ref = ?", (os.environ["HOOKSIM_REF"],)).fetchone()[0])
