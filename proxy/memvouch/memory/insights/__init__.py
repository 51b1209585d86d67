"""What the console and `memvouch stats` show: sums over the receipts, and views of requests and of memory."""
