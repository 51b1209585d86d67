import gc
import os
import ssl
import subprocess
import sys

import pytest
import trustme

from memvouch.cli import starting
from tests.support.proxy import PATIENCE


def test_certificates_are_there_when_the_block_ends_and_at_once_after_it(tmp_path, monkeypatch):
    trustme.CA().cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")

    with starting.quickly():
        within = ssl.create_default_context()

    assert len(within.get_ca_certs()) == len(ssl.create_default_context().get_ca_certs()) == 1
    assert gc.isenabled()


def test_a_failed_import_leaves_nothing_changed(monkeypatch):
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")
    read = ssl.SSLContext.set_default_verify_paths

    with pytest.raises(ImportError), starting.quickly():
        raise ImportError

    assert ssl.SSLContext.set_default_verify_paths is read
    assert gc.isenabled()


def test_what_a_server_has_loaded_when_it_listens_and_when_it_is_ready(tmp_path, model_folder, provider):
    script = """if True:
        import os, sys, threading
        from memvouch.__main__ import main
        from memvouch.cli import assembly

        def report():
            for thread in threading.enumerate():
                if thread.daemon and thread is not threading.current_thread() and "load" in thread.name:
                    thread.join()
            print(*sys.modules, file=sys.stderr)
            os._exit(0)

        async def start(site, start=assembly.web.SockSite.start):
            await start(site)
            print(*sys.modules, file=sys.stderr)
            threading.Thread(target=report).start()

        assembly.web.SockSite.start = start
        main()
    """
    flags = "--offline", "--port", "0", "--data", tmp_path, "--openai", provider.url, "--anthropic", provider.url
    # hub/models--NAME/snapshots/REVISION
    environment = os.environ | {"HF_HUB_CACHE": str(model_folder.parents[2])}
    command = sys.executable, "-c", script, "serve", *flags
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=True, timeout=PATIENCE)
    listening, ready = (set(line.split()) for line in done.stderr.splitlines())

    assert {"genai_prices", "onnxruntime", "tokenizers"} <= ready - listening
    assert ready.isdisjoint({"huggingface_hub.file_download", "jwt", "mcp", "pypdf", "re2", "requests", "rich", "yaml"})
