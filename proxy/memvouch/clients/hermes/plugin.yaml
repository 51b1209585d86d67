name: memvouch
kind: exclusive
description: "Shared long-term memory from a memvouch server: verbatim, dated evidence, with a signed ledger."
