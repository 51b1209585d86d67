"""The console in Chromium. The tests share one browser and one filled proxy; those that write have own partitions."""

import asyncio
import json
import re
from contextlib import asynccontextmanager
from urllib.parse import quote

import aiohttp
import pytest
import pytest_asyncio
from aiohttp import web
from aiohttp.test_utils import RawTestServer
from axe_playwright_python.async_playwright import Axe
from playwright.async_api import expect

from memvouch.gateway.remote.link import KEY_VARIABLE
from memvouch.receipts import signing
from tests.console import sample
from tests.console.browser import CHROMIUM, DESKTOP, MISSING, PHONE, launched, visit
from tests.console.sample import MARKUP, OWN
from tests.support.conversations import Conversation, long_loop
from tests.support.keys import MANY, new_key
from tests.support.prompts import CHAT
from tests.support.provider import Provider
from tests.support.proxy import PATIENCE, InProcess

pytestmark = [pytest.mark.skipif(not CHROMIUM, reason=MISSING), pytest.mark.asyncio(loop_scope="module")]
shared = pytest_asyncio.fixture(scope="module", loop_scope="module")
expect.set_options(timeout=PATIENCE * 1000)
AXE = Axe()


@asynccontextmanager
async def running(data, tokenizer, **settings):
    async with Provider().running() as provider, aiohttp.ClientSession() as session:
        proxy = await InProcess(session, provider, data, tokenizer, {"embeddings": {"model": ""}} | settings).start()
        try:
            yield proxy
        finally:
            await proxy.stop()


@shared
async def proxy(tmp_path_factory, tokenizer):
    async with running(tmp_path_factory.mktemp("console"), tokenizer) as proxy:
        await sample.memories(proxy)
        talk = long_loop(CHAT, model="gpt-5")
        await proxy.turn(talk, partition=OWN)
        answer = await proxy.say(talk, "Which pier does the ferry leave from?", partition=OWN)
        proxy.folded = await proxy.receipt(answer, partition=OWN)
        await proxy.indexed(partition=OWN)
        yield proxy


@shared
async def tab(proxy):
    """It is closed before the proxy, which its page may still be asking."""
    async with launched() as browser:
        yield await browser.new_page(viewport=DESKTOP, reduced_motion="reduce")


@pytest_asyncio.fixture(loop_scope="module")
async def page(tab):
    """Whatever reaches the browser's console, a breach of the policy included, fails the test."""
    tab.errors = []

    def note(event):
        tab.errors.append(getattr(event, "text", event))

    for event in ("console", "pageerror"):
        tab.on(event, note)
    await tab.set_viewport_size(DESKTOP)
    await tab.emulate_media(color_scheme="light")
    yield tab
    for event in ("console", "pageerror"):
        tab.remove_listener(event, note)
    assert tab.errors == []


def press(page, name):
    return page.get_by_role("button", name=name, exact=True).last.click()


async def findings(page):
    """What axe finds serious, and whether the page is wider than the screen."""
    if not await page.evaluate("'axe' in window"):
        await page.evaluate(AXE.axe_script)
    found = await page.evaluate("axe.run({resultTypes: ['violations']}).then(results => results.violations)")
    serious = [(each["id"], each["nodes"][0]["html"]) for each in found if each["impact"] in ("serious", "critical")]
    return serious + ["too wide"] * await page.evaluate("document.documentElement.scrollWidth > innerWidth")


@pytest.mark.parametrize(("size", "scheme"), [(DESKTOP, "light"), (PHONE, "dark")], ids=["desktop", "phone"])
async def test_every_page_shows_its_data_and_passes_axe(page, proxy, size, scheme):
    await page.set_viewport_size(size)
    await page.emulate_media(color_scheme=scheme)
    own = f"?partition={OWN}"
    pages = {
        "overview?partition=nobody": "Connect a client",
        f"overview{own}": "gpt-5",
        f"requests{own}": "folded",
        f"request/{proxy.folded['id']}": "Signature verified",
        f"conversation/{proxy.folded['outline']['conversation']}": "1 fold",
        f"memory{own}&lane=explicit": "superseded",
        f"memory{own}&tab=profile": "previously The launch is on the 15th.",
        f"memory{own}&tab=documents": "Boat shed handbook",
        f"graph{own}": "memories in view",
        f"review{own}": "I recommend cedar shingle for the roof.",
        f"settings{own}": "Lane policy",
    }
    for place, text in pages.items():
        await visit(page, proxy, place)
        await expect(page.locator("main")).to_contain_text(text)
        assert await findings(page) == [], place
    await visit(page, proxy, f"memory{own}&tab=search")
    await page.get_by_label("Question").fill("When is the launch?")
    await page.keyboard.press("Enter")
    await expect(page.locator("main")).to_contain_text(re.compile(r"ADMITTED.*22nd.*previously.*15th.*superseded"))
    assert await findings(page) == []
    await page.locator(".items button").first.click()
    await expect(page.locator(".timeline li")).to_contain_text(["22nd", "15th"])
    assert await findings(page) == []


async def test_the_keyboard_leads_from_a_removal_to_its_cover_and_its_source(page, proxy):
    await page.goto("about:blank")
    await visit(page, proxy, f"requests?partition={OWN}")
    for key in ("Tab", "Enter"):
        await page.keyboard.press(key)
    await expect(page.locator("h1")).to_be_focused()
    for _ in range(12):
        if "request/" not in await page.evaluate("document.activeElement.href ?? ''"):
            await page.keyboard.press("Tab")
    await page.keyboard.press("Enter")
    await expect(page.locator("h1", has_text="gpt-5")).to_be_focused()
    story = page.locator("[aria-live]")
    await page.locator(".picture").press("Home")
    for _ in range(6):
        if "Covered by" in await story.inner_text():
            break
        await page.keyboard.press("ArrowRight")
    proof = (await proxy.api(f"/receipts/{proxy.folded['id']}/proof", partition=OWN)).json
    source = story.get_by_role("button", name=re.compile("src_")).first
    id_ = await source.inner_text()
    assert id_ in {*proof["elided"], *(each for cover in proof["removed"] for each in cover["sources"])}

    await source.press("Enter")

    stored = (await proxy.api(f"/sources/{id_}", partition=OWN)).json
    await expect(page.get_by_role("dialog")).to_contain_text(stored["text"][:60])
    await page.keyboard.press("Escape")
    await expect(source).to_be_focused()
    await story.get_by_role("button", name=re.compile("ev_")).press("Enter")
    await expect(story).to_contain_text(re.compile(r"covers \d+ source"))

    await visit(page, proxy, f"graph?partition={OWN}")
    status = page.get_by_text("in view")
    everything = await status.inner_text()
    await page.locator("canvas").press("n")
    await page.keyboard.press("Enter")
    await expect(page.get_by_role("dialog")).to_contain_text("The launch is on the 15th.")
    await page.keyboard.press("Escape")
    for _ in range(8):
        await page.locator("canvas").press("+")
    await expect(status).not_to_have_text(everything)


async def test_a_changed_receipt_or_proof_fails_in_the_browser(page, proxy):
    for part, name, cause in (
        ("receipt", "model", "does not match"),
        ("proof", "injected", "not the one that was signed"),
    ):
        found = (await proxy.api(f"/requests/{proxy.folded['id']}")).json
        found[part][name] = "changed"
        await page.route("**/v1/requests/rcpt_*", lambda route, _, found=found: route.fulfill(json=found), times=1)

        await visit(page, proxy, f"request/{proxy.folded['id']}?{part}")

        await expect(page.locator("main")).to_contain_text(re.compile(f"Verification failed.*{cause}", re.DOTALL))


async def test_stored_markup_is_text_and_a_new_request_arrives_live(page, proxy):
    own, query = {"partition": quote(MARKUP)}, f"?partition={quote(MARKUP)}"
    await proxy.remember(f"My pet is called {MARKUP}", {"topic": MARKUP}, **own)
    await proxy.api("/documents", {"name": MARKUP, "text": MARKUP}, **own)
    await visit(page, proxy, f"requests{query}")
    talk = Conversation(CHAT, model=MARKUP)
    answer = await proxy.say(talk, f"What is my pet called? {MARKUP}", f"I suggest {MARKUP}", **own)
    await expect(page.locator("tbody")).to_contain_text(MARKUP)

    places = ("overview", "memory", "review", f"request/{answer.headers['x-memvouch-receipt']}")
    for place in (
        *(each + query for each in places),
        *(f"memory{query}&tab={tab}" for tab in ("profile", "documents")),
    ):
        await visit(page, proxy, place)
        await expect(page.locator("main section").get_by_text(MARKUP).filter(visible=True).first).to_be_visible()
        assert await page.locator("main :is(img, script)").count() == 0
    with pytest.raises(Exception, match="TrustedHTML"):
        await page.evaluate("text => { document.body.innerHTML = text }", MARKUP)
    page.errors[:] = [each for each in page.errors if "TrustedHTML" not in each]


async def test_another_origin_can_change_and_frame_nothing(page, proxy):
    async def elsewhere(_):
        return web.Response(text=f'<iframe src="{proxy.url}/console/"></iframe>', content_type="text/html")

    remember = f"{proxy.url}/p/elsewhere/memvouch/v1/remember"
    async with RawTestServer(elsewhere) as server:
        await page.goto(str(server.make_url("/")))
        await page.evaluate("""url => fetch(url, {method: "POST", mode: "no-cors", body: '{"text": "x"}'})""", remember)

    assert await proxy.texts(partition="elsewhere") == []
    assert any("frame-ancestors" in each for each in page.errors)
    assert any("403" in each for each in page.errors)
    page.errors.clear()


async def test_add_correct_forget_undo_upload_review_set_and_purge(page, proxy):
    own, main = {"partition": "yard"}, page.locator("main")
    await visit(page, proxy, "memory?partition=yard")
    await press(page, "Add")
    await page.get_by_label("Text", exact=True).fill("The survey is on the 15th.")
    await press(page, "Save")
    await press(page, "The survey is on the 15th.")
    await press(page, "Correct")
    await page.locator("textarea").fill("The survey is on the 22nd.")
    await press(page, "Save the correction")
    await expect(main).to_contain_text("superseded")
    assert await proxy.versions("When is the survey?", **own) == [
        [f"The survey is on the {n}." for n in ("22nd", "15th")]
    ]

    await press(page, "Forget…")
    await page.get_by_label("What should be forgotten?").fill("the 22nd")
    await press(page, "Preview")
    await expect(page.get_by_role("dialog")).to_have_accessible_name("Forget 1 source?")
    await page.get_by_role("checkbox").check()
    await press(page, "Forget")
    await expect(page.locator("tbody")).to_contain_text("forgotten")
    await press(page, "Undo")
    await expect(page.locator("tbody")).to_contain_text("superseded")

    await visit(page, proxy, "memory?partition=yard&tab=documents")
    await page.get_by_label("Files").set_input_files({"name": "tides.md", "mimeType": "", "buffer": b"High at six."})
    await press(page, "Upload")
    await press(page, "tides.md")
    await expect(page.get_by_role("dialog")).to_contain_text("1 part")

    await proxy.chat("Any ideas?", "I recommend cedar for the roof.", **own)
    await visit(page, proxy, "review?partition=yard")
    await press(page, "Confirm")
    await expect(main).not_to_contain_text("cedar")
    assert [each["authority"] for each in await proxy.recall("Is the roof cedar?", **own)] == ["user"]

    for note in sample.UNSURE:
        await proxy.remember(note, **own)
    await visit(page, proxy, "review?partition=yard")
    await press(page, "Confirm")
    await expect(main).not_to_contain_text("standup")
    assert await proxy.versions("When is the standup?", **own) == [sample.UNSURE[::-1]]

    await visit(page, proxy, "settings?partition=yard")
    await page.get_by_label("Mode").select_option("off")
    await page.get_by_label("The user's messages").last.fill("90")
    await press(page, "Save changes")
    await press(page, "Save and delete")
    await expect(page.locator("#toasts")).to_contain_text("It applies")
    assert (await proxy.say(Conversation(CHAT), "When is the survey?", **own)).gate == "recall_off"
    assert (await proxy.api("/settings", **own)).json["own"] == {"recall": "off", "keep_user_days": 90}

    await visit(page, proxy, "memory?partition=yard")
    await press(page, "Purge…")
    await page.get_by_label("to confirm").fill("yard")
    await press(page, "Purge")
    await expect(page.get_by_role("dialog")).to_contain_text("Signature verified")
    async with page.expect_download() as saving:
        await press(page, "Download the receipt")
    receipt = json.loads((await (await saving.value).path()).read_text())
    assert (receipt["kind"], signing.problem(receipt, signing.from_jwks((await proxy.api("/keys")).json))) == (
        "purge",
        "",
    )
    assert await proxy.texts(**own) == []


async def test_a_gateway_asks_for_a_key_and_shows_what_that_key_may_see(page, tmp_path, tokenizer):
    async def sign_in(key):
        await page.get_by_label("Key").fill(key)
        await press(page, "Sign in")

    async with running(tmp_path, tokenizer) as proxy:
        admin = await new_key(proxy, "operator", scopes={*MANY, "admin"})
        for name in ("shop/ana", "bank"):
            await proxy.say(Conversation(CHAT), "Hello.", key=admin, partition=name)
        await page.goto(f"{proxy.url}/console")
        await sign_in("mvk_wrong")
        await expect(page.get_by_role("alert")).to_be_visible()
        assert await findings(page) == []
        await sign_in(admin)
        await expect(page.locator("main")).to_contain_text(re.compile("bank.*operator"))

        await visit(page, proxy, "access")
        await page.get_by_role("row", name="openai").get_by_role("button", name="Set").click()
        await page.get_by_label("The provider's key").fill("a-secret-of-the-provider")
        await press(page, "Save")
        await expect(page.locator("main")).to_contain_text("set by the tenant")
        assert await findings(page) == []
        await press(page, "Create a key")
        await page.get_by_label("Name").fill("shop")
        await press(page, "Create")
        key = await page.get_by_label("The key", exact=True).inner_text()
        await page.keyboard.press("Escape")
        await press(page, "Sign out")
        await sign_in(key)

        await expect(page.locator("main")).to_contain_text("shop/ana")
        assert not re.search("bank|Access", await page.locator("body").inner_text())
        assert await page.evaluate("[localStorage.length, document.cookie]") == [0, ""]
        await page.goto("about:blank")
    page.errors[:] = [each for each in page.errors if "401" not in each]


async def test_no_action_is_left_aimed_at_another_partition(page, tmp_path, tokenizer):
    async with running(tmp_path, tokenizer) as proxy:
        for name in ("attic", "barn"):
            await proxy.remember(f"The {name} is locked.", partition=name)
        await visit(page, proxy, "memory?partition=barn")
        await press(page, "The barn is locked.")
        await press(page, "Forget")
        await expect(page.get_by_role("dialog", name="Forget 1 source?")).to_contain_text("Partitionbarn")
        held = asyncio.Queue()
        await page.route("**/v1/status", held.put, times=1)

        await page.evaluate("location.hash = '#/memory'")

        waiting = await held.get()
        assert await page.evaluate(
            "[document.querySelector('dialog[open]'), document.querySelector('main').inert]"
        ) == [
            None,
            True,
        ]
        await waiting.continue_()
        await expect(page.locator("main")).to_contain_text("1 source in attic")
        await press(page, "Purge…")
        await page.get_by_label("to confirm").fill("attic")
        await press(page, "Purge")
        await expect(page.get_by_role("dialog", name="Purged")).to_be_visible()
        await page.keyboard.press("Escape")
        await expect(page.locator("main")).to_contain_text("0 sources in attic")
        await page.goto("about:blank")


async def test_a_late_or_failed_answer_takes_nothing_from_the_reader(page, proxy):
    await visit(page, proxy, f"memory?partition={OWN}&tab=search")
    await page.get_by_label("Question").fill("When is the launch?")
    await page.keyboard.press("Enter")
    await page.locator(".items button").first.click()
    drawer, held = page.get_by_role("dialog"), asyncio.Queue()
    await expect(drawer.locator(".well")).to_contain_text("22nd")
    await page.route("**/history", held.put, times=1)
    await press(page, "Open")
    late = await held.get()
    await press(page, "Open")
    await expect(drawer.locator(".well")).to_contain_text("15th")
    await press(page, "Open")
    await expect(drawer.locator(".well")).to_contain_text("22nd")

    async with page.expect_request_finished(lambda request: request == late.request):
        await late.continue_()

    await page.evaluate("new Promise(done => setTimeout(done, 100))")
    assert "22nd" in await drawer.locator(".well").inner_text()

    await visit(page, proxy, "requests")
    await page.route("**/recall/explain", lambda route: route.fulfill(body=""), times=1)
    await visit(page, proxy, f"memory?partition={OWN}&tab=search")
    await expect(page.get_by_role("alert")).to_be_visible()
    await expect(page.get_by_label("Question")).to_have_value("When is the launch?")


async def test_the_pages_at_a_local_proxy_with_remote_memory(page, tmp_path, tokenizer, monkeypatch):
    main = page.locator("main")
    async with running(tmp_path / "gateway", tokenizer) as gateway:
        monkeypatch.setenv(KEY_VARIABLE, await new_key(gateway, "ana"))
        async with running(tmp_path / "local", tokenizer, memory=gateway.url) as local:
            await visit(page, local, "overview")
            await expect(main).to_contain_text("Claude Code")
            assert "X-Memvouch-Key" not in await main.inner_text()
            await expect(page.get_by_label("Sign out")).to_have_count(0)
            await local.remember("The ferry leaves from pier 4.", partition="shed")
            answer = await local.say(Conversation(CHAT), "Which pier does the ferry leave from?", partition="shed")
            await local.indexed(partition="shed")
            pages = {
                "requests": "ana/shed",
                f"request/{answer.headers['x-memvouch-receipt']}": "Signature verified.*a local proxy holds it",
                "overview": "ana/shed",
                "memory?partition=ana/shed": "pier 4",
                "settings": "the gateway's settings",
            }
            for place, text in pages.items():
                await visit(page, local, place)
                await expect(main).to_contain_text(re.compile(text, re.DOTALL))
            await page.goto("about:blank")


async def test_shares_are_of_all_requests_and_what_is_unknown_is_no_zero(page, proxy):
    await visit(page, proxy, f"overview?partition={OWN}")
    bars = page.get_by_label("Gate reasons").locator(".meter i")
    widths = await bars.evaluate_all("bars => bars.map(bar => parseFloat(bar.style.width))")
    assert len(widths) > 1
    assert sum(widths) == pytest.approx(100, abs=0.1)

    found = (await proxy.api(f"/requests/{proxy.folded['id']}")).json
    found["receipt"]["usage"]["cache_read"] = None
    await page.route("**/v1/requests/rcpt_*", lambda route: route.fulfill(json=found), times=1)
    await visit(page, proxy, f"request/{proxy.folded['id']}")
    await expect(page.locator(".tile", has_text="Cache hit rate").locator("strong")).to_have_text("\N{EN DASH}")


async def test_a_time_in_another_year_says_which(page, proxy):
    await proxy.remember("The old pier was closed.", partition="years", observed_at="2019-06-15T12:00:00Z")
    await proxy.remember("The new pier is open.", partition="years")
    await visit(page, proxy, "memory?partition=years")
    await expect(page.locator("tr", has_text="old pier")).to_contain_text("2019")
    await expect(page.locator("tr", has_text="new pier")).not_to_contain_text(re.compile(r"\d{4}"))
    await press(page, "The old pier was closed.")
    await expect(page.locator("dt:text-is('Said') + dd")).to_contain_text("2019")


async def test_a_date_without_a_time_is_that_day_in_every_zone(page, proxy):
    own = {"partition": "zones"}
    await proxy.remember("The tide table is blue.", topic="table", observed_at="2019-01-01", **own)
    await proxy.remember("The tide table is green.", topic="table", observed_at="2019-03-02", **own)
    await proxy.remember("The ferry was late.", observed_at="2019-06-15T00:00:01Z", **own)
    await proxy.indexed(**own)
    async with await page.context.browser.new_context(timezone_id="America/Los_Angeles", locale="en-US") as west:
        page = await west.new_page()
        await visit(page, proxy, "memory?partition=zones")
        await expect(page.locator("tr", has_text="blue").locator("td").last).to_have_text("Jan 1, 2019")
        await expect(page.locator("tr", has_text="ferry")).to_contain_text(re.compile(r"Jun 14, 2019.*17:00"))

        await press(page, "The tide table is green.")
        await expect(page.locator("dt:text-is('Said') + dd")).to_have_text("Mar 2, 2019")
        await expect(page.get_by_role("dialog")).to_contain_text("Jan 1, 2019")
        await press(page, "Forget")
        await expect(page.get_by_label("Forget 1 source?")).to_contain_text("user · Mar 2, 2019 · matched by id")

        await page.goto("about:blank")
        await visit(page, proxy, "memory?partition=zones&tab=search")
        await page.get_by_label("Question").fill("What colour is the tide table?")
        await page.keyboard.press("Enter")
        await expect(page.locator(".items").first).to_contain_text("Mar 2, 2019")
        await expect(page.locator(".items").first).to_contain_text("blue. (Jan 1, 2019)")


async def test_an_upload_that_partly_fails_lists_what_arrived_and_names_what_did_not(page, tmp_path, tokenizer):
    async def upload(files):
        chosen = [{"name": name, "mimeType": "", "buffer": content} for name, content in files.items()]
        await page.get_by_label("Files").set_input_files(chosen)
        await press(page, "Upload")

    rows, failure, excluded = page.locator("tbody tr"), page.get_by_role("alert"), {"pay.md": b"It is confidential."}
    async with running(tmp_path, tokenizer, capture={"exclude": ["confidential"]}) as proxy:
        await visit(page, proxy, "memory?partition=yard&tab=documents")
        await upload(excluded | {"tides.md": b"High at six."})
        await expect(rows).to_contain_text(["tides.md"])
        await expect(failure).to_contain_text("pay.md: ")

        await upload({"knots.md": b"Use a bowline."})
        await expect(rows).to_have_count(2)
        await expect(failure).to_have_count(0)

        # The page is drawn once more when the HTML has been read, which the failure must outlast.
        await upload(excluded | {"piers.html": b"<p>Pier four is shut.</p>"})
        await expect(rows.filter(has_text="piers.html")).to_contain_text("done")
        await expect(failure).to_contain_text("pay.md: ")

        await visit(page, proxy, "memory?partition=shed&tab=documents")
        await expect(failure).to_have_count(0)
        await page.goto("about:blank")
    page.errors[:] = [each for each in page.errors if "status of 400" not in str(each)]
