"""What the manual prints for a server is run, with its paths moved to a scratch folder."""

import getpass
import re
import shutil
import socket
import ssl
import subprocess
import sys
from contextlib import ExitStack, closing, contextmanager, suppress
from http.client import HTTPSConnection
from pathlib import Path
from urllib.parse import urlencode, urlsplit

import pytest

from app.web.core import bulk
from tests.support import server
from tests.support.mail import loopback_tls
from tests.support.server import ESR, eventually, free_port, running

pytestmark = pytest.mark.full

DOCS = Path(__file__).parents[2] / "docs"
# Another address than the one from which nginx asks. macOS has only the one.
VISITOR = "127.0.0.2" if sys.platform == "linux" else "127.0.0.1"


def printed(page, containing):
    blocks = re.findall(r"^```\w+\n(.*?)^```", (DOCS / page).read_text(), re.M | re.S)
    [block] = [each for each in blocks if containing in each]
    return block


def test_the_commands_back_up_try_out_and_restore(desk, settings, tmp_path):
    desk.proposal_at("submitted")
    (tmp_path / "backups").mkdir()
    (tmp_path / "lib").mkdir()
    shutil.copytree(settings.data_dir, tmp_path / "lib/esr-desk")
    (tmp_path / "backups/esr-desk").mkdir()
    environment = printed("deployment.md", "ESR_DATA_DIR=").replace("/var", str(tmp_path))
    (tmp_path / "esr-desk.env").write_text(environment)
    manual = (
        printed("deployment.md", "systemd-run")
        + printed("operations.md", "esr backup")
        + printed("operations.md", "/trial")
        + printed("operations.md", "systemctl stop")
    )
    places = {
        "/opt/esr-desk/bin/esr": ESR,
        "/var/": f"{tmp_path}/",
        "/etc/": f"{tmp_path}/",
        "-o esr": f"-o {getpass.getuser()}",
        "systemd-run": f"{sys.executable} -P {Path(server.__file__).with_name('systemd_run.py')}",
        "systemctl": "echo",
    }
    script = re.sub("|".join(places), lambda found: str(places[found[0]]), manual)
    done = subprocess.run(["sh", "-ec", script], env={"PATH": "/usr/bin:/bin"}, capture_output=True)
    output = done.stdout.decode()
    assert done.returncode == 0, done.stderr
    assert [each.suffix for each in (tmp_path / "backups/esr-desk").iterdir()] == [".zip"]
    restored = re.findall(r"Restored .* into (.*)\.", output)
    assert restored == [f"{tmp_path}/backups/esr-desk/trial", f"{tmp_path}/lib/esr-desk"]
    assert (output.count("1 proposal"), output.splitlines()[-1]) == (2, "start esr-desk")


@contextmanager
def nginx(folder, port, upstream):
    """The manual's block, within settings that log as much as nginx can."""
    (folder / "log").mkdir()
    loopback_tls(folder / "tls.pem")
    block = re.sub(r"/etc/ssl/[^;]+", f"{folder}/tls.pem", printed("deployment.md", "proxy_pass"))
    block = block.replace("/var/log/nginx", f"{folder}/log")
    block = block.replace("listen 443", f"listen 127.0.0.1:{port}")
    block = block.replace("http://127.0.0.1:8000", upstream)
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    temporary = "".join(f"{kind}_temp_path {folder}/{kind};" for kind in kinds)
    (folder / "nginx.conf").write_text(
        f"daemon off; master_process off; user {getpass.getuser()}; pid {folder}/pid; events {{}}"
        f"http {{ {temporary} access_log {folder}/log/access.log;\n{block} }}"
        f"error_log {folder}/log/error.log info;"
    )
    program = shutil.which("nginx") or "/usr/sbin/nginx"
    command = [program, "-e", folder / "log/error.log", "-c", folder / "nginx.conf"]

    def listens():
        assert process.poll() is None, (folder / "log/error.log").read_text()
        with suppress(ConnectionError), socket.create_connection(("127.0.0.1", port)):
            return True

    with subprocess.Popen(command) as process:
        try:
            eventually(listens)
            yield
        finally:
            process.terminate()


def ask(port, path, body=None, **headers):
    context = ssl.create_default_context()
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    connection = HTTPSConnection("127.0.0.1", port, source_address=(VISITOR, 0), context=context)
    with closing(connection):
        connection.request("GET" if body is None else "POST", path, body, headers)
        response = connection.getresponse()
        return response, response.read().decode()


def test_nginx_passes_what_the_app_takes_and_logs_no_link(app, tmp_path, capfd):
    port, site = free_port(), "https://esr.example.edu"
    settings = dict(line.split("=") for line in printed("deployment.md", "ESR_DATA_DIR=").split())
    del settings["ESR_DATA_DIR"]
    with ExitStack() as proxy:
        with running("serve", tmp_path / "new", until="/welcome/", **settings) as (address, output):
            proxy.enter_context(nginx(tmp_path, port, address))
            link = output.split()[-1]
            path = urlsplit(link).path
            assert ask(port, path)[0].status == 200

            response, page = ask(port, "/login")
            token = re.search(r'name="csrf_token"[^>]* value="([^"]+)"', page)[1]
            response, _ = ask(
                port,
                "/login",
                urlencode({"csrf_token": token, "email": "a@example.org", "password": "wrong"}),
                Content_Type="application/x-www-form-urlencoded",
                Cookie=response.getheader("Set-Cookie").partition(";")[0],
                Referer=f"{site}/login",
                X_Forwarded_For="192.0.2.1",
            )
            assert response.status == 422

            megabytes = app.config["MAX_CONTENT_LENGTH"] // 10**6
            body = (bytes(10**6) for _ in range(megabytes))
            response, _ = ask(port, path, body, Content_Length=str(megabytes * 10**6))
            # The app itself answers, and finds no session.
            assert (response.status, "X-Request-ID" in response.headers) == (401, True)
            assert ask(port, path, b"", Content_Length=str(10**9))[0].status == 413
        assert ask(port, path)[0].status == 502
        assert ask(port, "/static/css/desk.css", Referer=link)[0].status == 502

    app_log = capfd.readouterr().err
    logs = "".join(each.read_text() for each in (tmp_path / "log").iterdir())
    assert f"Refused a sign-in from {VISITOR}" in app_log
    assert logs.count(" GET 502 ") == 2
    assert path.rpartition("/")[2] not in logs + app_log


def test_nginx_waits_longer_than_the_slowest_page(app):
    timeout = re.search(r"proxy_read_timeout (\d+)s", printed("deployment.md", "proxy_pass"))
    assert int(timeout[1]) > bulk.BulkDispatcher(app)._limiter._seconds + bulk._LIMITS.seconds
