"""Writes what derives from the operation table but must exist without it. `kg.doors.generate` runs this."""
