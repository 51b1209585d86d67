"""`memvouch verify` on files, beside a verifier that knows only docs/ledger.md."""

import ast
import csv
import gzip
import io
import json
import shutil
import sys
from pathlib import Path

import pytest

from memvouch.receipts import exports
from tests.receipts import outside_verifier as outside
from tests.support.conversations import Conversation
from tests.support.prompts import CHAT


def text(lines):
    return "".join(f"{json.dumps(line)}\n" for line in lines)


def test_the_outside_verifier_shares_nothing_with_the_source():
    imports = list(ast.walk(ast.parse(Path(outside.__file__).read_text("utf-8"))))
    names = {each.module for each in imports if isinstance(each, ast.ImportFrom)}
    names |= {name.name for each in imports if isinstance(each, ast.Import) for name in each.names}
    assert {name.partition(".")[0] for name in names} - sys.stdlib_module_names == {"cryptography", "rfc8785"}


async def test_an_export_verifies_without_the_store_and_by_the_docs_alone(operator, keys, monkeypatch):
    monkeypatch.setattr(exports, "PAGE", 3)
    earlier = await operator.json("ledger", "checkpoint")
    await operator.output("signing-key", "rotate")
    await operator.proxy.api("/purge", {"confirm": "omar"}, partition="omar")
    export, secret = await operator.output("ledger", "export"), (operator.proxy.data / "hmac-secret").read_text()
    await operator.proxy.stop()
    shutil.rmtree(operator.proxy.data)

    entries = outside.verify(export, keys, earlier)
    result = await operator.verify(
        export.encode(), keys, "--hmac-secret", operator.file(secret.encode()), checkpoint=earlier
    )

    kinds = "save request request save recall erasure request rotation endorsement purge"
    assert [entry["kind"] for entry in entries] == kinds.split()
    assert [outside.has_hmac(entries[index], secret) for index in (5, 9)] == [True, True]
    assert result.exit_code == 0
    assert result.stdout.startswith("10 entries verified, 2 by HMAC too.")
    assert "extends the checkpoint of 7" in result.stdout
    assert [word for word in ("ines", "omar", "ferry") if f'"{word}' in export] == []
    wrong = await operator.problems(export.encode(), keys, "--hmac-secret", operator.file(b"0" * 64))
    assert wrong == [("hmac", index, entries[index]["id"]) for index in (5, 9)]


async def test_each_kind_of_damage_names_its_entry_and_no_other(operator, keys):
    header, *lines = await operator.ledger()
    ids = [line["entry"]["id"] for line in lines]

    def edited(index, **changes):
        return [line | changes if line["index"] == index else line for line in lines]

    cases = [
        (edited(2, entry=lines[2]["entry"] | {"model": "other"}), [("changed", 2, ids[2])]),
        (edited(2, entry=lines[2]["entry"] | {"key_id": "\ud800"}), [("untrusted_key", 2, ids[2])]),
        (edited(2, entry=lines[1]["entry"]), [("misplaced", 2, ids[1])]),
        (edited(2, path=lines[2]["path"][::-1]), [("misplaced", 2, ids[2])]),
        (lines[1:], [("dropped", 0, None)]),
        (lines[:3] + lines[5:], [("dropped", 3, None)]),
        (lines[:5], [("cut", 5, None)]),
        ([], [("cut", 0, None)]),
        ([lines[5], *lines[:5], lines[6]], [("reordered", 5, ids[5])]),
        ([*lines[1:], lines[0]], [("reordered", 0, ids[0])]),
        ([*lines, lines[3]], [("added", 3, ids[3])]),
        ([*lines, lines[3] | {"index": 7}], [("added", 7, ids[3])]),
        ([*lines[:6], lines[5] | {"index": 6}], [("misplaced", 6, ids[5])]),
    ]
    for damaged, expected in cases:
        assert await operator.problems((header, *damaged), keys) == expected
        with pytest.raises(outside.RejectedError):
            outside.verify(text([header, *damaged]), keys)
    told = await operator.verify((header, *lines[:3], *lines[5:6]), keys)
    assert told.stdout.splitlines() == [
        f"entries 3 to 4: dropped, after {ids[2]}, before {ids[5]}",
        f"entry 6: cut off the end, after {ids[5]}",
    ]
    assert told.stderr == "memvouch: not verified: 2 problems\n"


async def test_a_checkpoint_cannot_be_made_to_fit_a_cut(operator, keys):
    header, *lines = await operator.ledger()
    root = outside.root([outside.leaf(line["entry"]) for line in lines[:4]])
    header["checkpoint"] |= {"size": 4, "root": root.hex()}
    cut = [line | {"path": line["path"][:2]} for line in lines[:4]]
    assert await operator.problems((header, *cut), keys) == [("bad_checkpoint", None, None)]


async def test_lines_that_cannot_be_read(operator, keys):
    export = (await operator.output("ledger", "export")).encode()
    assert await operator.problems(export[:-40], keys) == [("unreadable", None, None), ("cut", 6, None)]
    twice = export.replace(b'"model":"mod', b'"model":"cheap","model":"mod')
    assert (await operator.verify(twice, keys)).stdout.startswith("line 4 names a member twice\nentry 2: dropped")


async def test_one_receipt_with_its_proof_and_its_place(operator, keys):
    lines = (await operator.ledger())[1:]
    for line in lines:
        printed = await operator.output("receipts", "export", line["entry"]["id"])
        assert outside.verify(printed, keys) == [line["entry"]]
        assert await operator.problems(printed.encode(), keys) == []
    id_ = lines[1]["entry"]["id"]
    export = await operator.json("receipts", "export", id_)
    assert export == (await operator.proxy.api(f"/receipts/{id_}/inclusion", partition="ines")).json
    assert len(export["proof"]["injected"]) == 1
    for proof in (export["proof"] | {"injected": []}, None):
        assert await operator.problems(export | {"proof": proof}, keys) == [("proof_changed", 1, id_)]
    assert await operator.problems(export | {"index": 0}, keys) == [("misplaced", 0, id_)]


async def test_plain_receipts_as_the_api_and_the_commands_give_them(operator, keys):
    proxy, [receipt] = operator.proxy, await operator.proxy.receipts(partition="omar")
    forms = [
        (await proxy.api(f"/receipts/{receipt['id']}", partition="omar")).raw,
        (await proxy.api("/receipts", partition="omar")).raw,
        (await operator.output("receipts", "show", receipt["id"])).encode(),
        (await operator.output("receipts", "--json", "--partition", "omar")).encode(),
        (await proxy.api("/purge", {"confirm": "omar"}, partition="omar")).raw,
    ]
    for form in [*forms, forms[0].decode().encode("cp1252")]:
        assert (await operator.verify(form, keys)).stdout.startswith("1 entry verified. Only signatures were checked")
    assert await operator.problems(receipt | {"status": 500}, keys) == [("changed", None, receipt["id"])]


async def test_files_as_people_save_them(operator, keys):
    export = await operator.output("ledger", "export")
    indented = "\n".join(json.dumps(json.loads(line), indent=2, ensure_ascii=False) for line in export.splitlines())
    savers = [
        lambda plain: plain.encode("utf-8-sig"),
        lambda plain: plain.replace("\n", "\r\n").encode("utf-16"),
        lambda plain: plain.encode("utf-16-be"),
        lambda plain: f"\n{plain}\n\n".replace("\n", "\r").encode(),
        lambda plain: gzip.compress(plain.encode()),
    ]
    for save in savers:
        for form in (export, indented):
            result = await operator.verify(save(form), save(json.dumps(keys, indent=1)), checkpoint=save(form))
            assert result.stdout.startswith("7 entries verified."), result.output
    gathered = json.loads(f"[{','.join(export.splitlines())}]", parse_int=float)
    assert (await operator.verify(gathered, keys)).stdout.startswith("7 entries verified.")


async def test_a_consistency_proof_from_the_api(operator, keys):
    proxy = operator.proxy
    earlier = (await proxy.api("/ledger/checkpoint")).json
    await proxy.remember("The tide turns at six.")
    await proxy.remember("The tide is high at noon.")
    proof = await proxy.api(f"/ledger/consistency?from={earlier['size']}")

    assert outside.verify(proof.raw.decode(), keys, earlier) == []
    assert "signed for 9 in" in (await operator.verify(proof.raw, keys, checkpoint=earlier)).stdout
    spoilt = proof.json | {"path": proof.json["path"][::-1]}
    assert await operator.problems(spoilt, keys, checkpoint=earlier) == [("inconsistent", None, None)]
    forged = earlier | {"time": "2020"}
    assert await operator.problems(proof.raw, keys, checkpoint=forged) == [("bad_checkpoint", None, None)]


async def test_what_cannot_be_verified_is_refused_with_its_cause(operator, keys, run):
    header, *lines = await operator.ledger()
    receipt, later = lines[1]["entry"], header | {"version": 2}
    for content, jwks, checkpoint, cause in (
        (b" \n", keys, None, "it is empty"),
        (b"{\n oops", keys, None, "line 2 is not valid JSON"),
        (b"[" * 100_000, keys, None, "is not valid JSON"),
        ([], keys, None, "holds no receipt"),
        (keys, keys, None, "holds no receipt"),
        (tuple(lines), keys, None, "its first line"),
        (later, keys, None, "not in version 1"),
        (header | {"checkpoint": receipt}, keys, None, "its checkpoint is not valid"),
        (receipt, keys, header, "cannot be held to a checkpoint"),
        (header, keys, receipt, "holds no checkpoint"),
        (receipt, receipt, None, "is no JWKS"),
        (receipt, {"keys": [keys["keys"][0] | {"x": "AAAA"}]}, None, "is no JWKS"),
    ):
        result = await operator.verify(content, jwks, checkpoint=checkpoint)
        assert (result.exit_code, result.stdout) == (1, "")
        assert cause in result.stderr
    assert "cannot read absent" in (await run("verify", "absent", "--keys", operator.file(keys))).stderr
    assert "cannot write" in (await operator.run("ledger", "export", "-o", operator.file(b"") / "file")).stderr


async def test_receipts_as_csv(operator, tmp_path):
    await operator.proxy.say(Conversation(CHAT, model='=HYPERLINK("x","y")'), "Hello.", partition="omar")
    await operator.output("receipts", "csv", "--partition", "omar", "-o", tmp_path / "receipts.csv")
    raw = (tmp_path / "receipts.csv").read_bytes()
    rows, receipts = (
        [*csv.DictReader(io.StringIO(raw.decode("utf-8-sig")))],
        await operator.proxy.receipts(partition="omar"),
    )

    assert raw.startswith(b"\xef\xbb\xbfid,time,")
    assert [row["model"] for row in rows] == ['\'=HYPERLINK("x","y")', "modèle"]
    assert [(row["id"], int(row["usage_input"])) for row in rows[::-1]] == [
        (receipt["id"], receipt["usage"]["input"]) for receipt in receipts
    ]
    assert (await operator.output("receipts", "csv")).count("\n") == 5


async def test_a_gzip_bomb_is_refused_before_it_is_unpacked(operator, keys):
    result = await operator.verify(gzip.compress(bytes(1 << 20)) * 1024, keys)

    assert "200 times its size" in result.stderr


async def test_a_name_that_begins_with_a_tilde_and_is_no_home_folder_is_a_file(
    operator, keys, run, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    shutil.copy(operator.proxy.data / "hmac-secret", "~secret.txt")
    await operator.output("ledger", "export", "--output", "~ledger.jsonl")

    result = await run("verify", "~ledger.jsonl", "--keys", operator.file(keys), "--hmac-secret", "~secret.txt")

    assert result.stdout.startswith("7 entries verified, 1 by HMAC too.")
