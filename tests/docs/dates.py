from datetime import UTC, datetime

# A render stops counting a Capacity Block once it has ended, so the docs' specs need a fixed day.
BEFORE_THE_BLOCKS = datetime(2027, 1, 1, tzinfo=UTC)
