# yaml-language-server: $schema=.hooksim/config.schema.json
# Every flag is also a key here, and a HOOKSIM_ variable. Flags win, then variables, then this file.

# "builtin" is hooksim's own receiver. Put yours here, such as http://localhost:3000/webhooks.
to: TO

# The secret that your receiver holds. Without one, hooksim uses its development secret.
# secret: ${env.WEBHOOK_SECRET}

# Answers how many times your receiver acted on a reference. Without it, effects are not verified.
# probe: "http://localhost:3000/effects?ref={ref}"

# Either provider can have settings of its own:
# qidtvm:
#   to: http://localhost:3000/webhooks/qidtvm
#   public_url: https://api.example.test/webhooks/qidtvm
# iorq:
#   to: http://localhost:3000/webhooks/iorq
