from contextlib import closing

import pytest

from kg.storage.database import faults_in, open_disposable

SCHEMA = "CREATE TABLE pages (content BLOB)"


@pytest.mark.parametrize("crashed", [False, True])
def test_a_large_file_is_read_through_at_a_start_only_after_a_crash(tmp_path, crashed):
    path = tmp_path / "large.sqlite"
    with closing(open_disposable(path, SCHEMA, 1)) as database:
        database.rows("INSERT INTO pages VALUES (zeroblob(17 * 1024 * 1024))")
    with path.open("r+b") as file:
        file.seek(path.stat().st_size // 2)
        file.write(b"\xa5" * 10_000)
    if crashed:
        path.with_name("large.sqlite-wal").touch()
    with closing(open_disposable(path, SCHEMA, 1)) as database:
        assert database.value("SELECT count(*) FROM pages") == (0 if crashed else 1)
        assert bool(faults_in(path)) != crashed
