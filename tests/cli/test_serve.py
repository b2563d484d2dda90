import http.client
import signal
import subprocess
import sys
import zipfile
from contextlib import closing

import psutil
import pytest

from tests.browsing import LAB, PROJECT, serving, streamlit_run


def status(server, host):
    with closing(http.client.HTTPConnection("127.0.0.1", server.port, timeout=60)) as connection:
        connection.request("GET", "/", headers={"Host": host})
        return connection.getresponse().status


def assert_local_only(server):
    listening = [
        it.laddr.ip for it in psutil.Process(server.process.pid).net_connections() if it.status == "LISTEN"
    ]
    assert listening == ["127.0.0.1"]
    assert [status(server, host) for host in ("localhost", f"127.0.0.1:{server.port}", "example.org")] == [
        200,
        200,
        400,
    ]
    assert server.log.read_text().splitlines() == [f"Logreg Lab is at {server.url} (Ctrl+C closes it)"]


@pytest.mark.parametrize(
    "command", [LAB, streamlit_run(PROJECT / "app.py")], ids=["logreg-lab", "streamlit run"]
)
def test_the_server_is_local_only(tmp_path, command):
    with serving(tmp_path, command) as server:
        assert_local_only(server)


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
def test_ctrl_c_closes_the_lab_quietly(tmp_path):
    with serving(tmp_path) as server:
        status(server, "localhost")
        server.process.send_signal(signal.SIGINT)
        assert server.process.wait(60) == 0
    assert "Traceback" not in server.log.read_text()


def test_the_wheel_is_one_package_with_the_whole_dashboard(tmp_path):
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, PROJECT]
    subprocess.run(build, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
    assert [it.name for it in (tmp_path / "site").iterdir() if it.suffix != ".dist-info"] == ["logreg_core"]
    bundled = tmp_path / "site" / "logreg_core" / "bundled"
    for folder in ("pages", "data", ".streamlit"):
        for path in (PROJECT / folder).rglob("*.*"):
            assert path.suffix == ".pyc" or (bundled / path.relative_to(PROJECT)).exists()
    with serving(tmp_path / "home", PYTHONPATH=str(tmp_path / "site")) as server:
        assert_local_only(server)
