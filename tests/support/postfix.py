"""A real Postfix, from a folder of its own. It listens on loopback, and relays only to a sink."""

import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.support.mail import LOGIN, loopback_tls
from tests.support.server import eventually, free_port

PROGRAMS = Path("/usr/sbin")

MAIN = """
compatibility_level = 3.6
queue_directory = {folder}/queue
data_directory = {folder}/data
maillog_file_prefixes = {folder}
maillog_file = {folder}/log
myhostname = mail.example.org
inet_interfaces = 127.0.0.1
inet_protocols = ipv4
mydestination =
mynetworks =
alias_maps =
smtpd_peername_lookup = no
smtp_dns_support_level = disabled
relayhost = [127.0.0.1]:{sink}
relay_domains = example.org
relay_recipient_maps = inline:{{pi@example.org=ok, desk@example.org=ok}}
smtpd_tls_security_level = encrypt
smtpd_tls_cert_file = {folder}/server.pem
smtpd_sasl_auth_enable = yes
cyrus_sasl_config_path = {folder}/sasl
smtpd_relay_restrictions = permit_sasl_authenticated, reject_unauth_destination
smtpd_sender_login_maps = inline:{{desk@example.org={user}@mail.example.org}}
smtpd_sasl_local_domain = mail.example.org
smtpd_sender_restrictions = reject_authenticated_sender_login_mismatch
smtpd_error_sleep_time = 0
smtpd_hard_error_limit = 3
in_flow_delay = 0
"""
MASTER = """
127.0.0.1:{port} inet n - n - - smtpd
cleanup unix n - n - 0 cleanup
qmgr unix n - n 300 1 qmgr
tlsmgr unix - - n 1000? 1 tlsmgr
rewrite unix - - n - - trivial-rewrite
bounce unix - - n - 0 bounce
defer unix - - n - 0 bounce
trace unix - - n - 0 bounce
smtp unix - - n - - smtp
relay unix - - n - - smtp
anvil unix - - n - 1 anvil
scache unix - - n - 1 scache
proxymap unix - - n - - proxymap
postlog unix-dgram n - n - 1 postlogd
"""
SASL = """
pwcheck_method: auxprop
auxprop_plugin: sasldb
mech_list: PLAIN LOGIN
sasldb_path: {folder}/sasl/users
"""


@contextmanager
def postfix(sink_port):
    """Needs root. Yields its port, the file of its certificate, and the id of its process group."""
    # Postfix's own user cannot enter pytest's folders.
    with TemporaryDirectory(prefix="esr-postfix-") as name:
        folder, port = Path(name), free_port()
        folder.chmod(0o755)
        for each in ("queue", "sasl"):
            (folder / each).mkdir()
        values = {"folder": folder, "port": port, "sink": sink_port, "user": LOGIN[0]}
        for path, text in {"main.cf": MAIN, "master.cf": MASTER, "sasl/smtpd.conf": SASL}.items():
            (folder / path).write_text(text.format(**values))
        loopback_tls(folder / "server.pem")
        users = folder / "sasl" / "users"
        adding = [PROGRAMS / "saslpasswd2", "-cpf", users, "-u", "mail.example.org", LOGIN[0]]
        subprocess.run(adding, input=LOGIN[1], text=True, check=True)
        shutil.chown(users, "postfix")
        control = [PROGRAMS / "postfix", "-c", folder]
        subprocess.run([*control, "start"], check=True)
        try:
            pid_file = folder / "queue" / "pid" / "master.pid"
            yield port, folder / "server.pem", int(eventually(pid_file.read_text))
        finally:
            subprocess.run([*control, "stop"], check=True)
