"""A local proxy whose memory is kept by a gateway. Provider traffic and views stay on this machine."""
