"""Chromium, as the console's tests and its screenshot drive it."""

import os
import shutil
from contextlib import asynccontextmanager

from playwright.async_api import async_playwright

CHROMIUM = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, ("chromium", "chromium-browser"))), None)
MISSING = "no Chromium: install it (Debian: apt-get install chromium), or name it in the variable CHROMIUM"
DESKTOP, PHONE = {"width": 1200, "height": 700}, {"width": 360, "height": 740}
_QUIET = "gpu", "software-rasterizer", "quic", "background-networking", "component-update", "sync"


@asynccontextmanager
async def launched():
    async with async_playwright() as playwright:
        flags = ["--no-first-run", *(f"--disable-{each}" for each in _QUIET)]
        browser = await playwright.chromium.launch(executable_path=CHROMIUM, args=flags)
        try:
            yield browser
        finally:
            await browser.close()


async def visit(page, proxy, place):
    """Goes there, within the loaded console if it can, and waits until that page is shown."""
    await page.evaluate("document.querySelector('main')?.setAttribute('aria-busy', 'true')")
    address = f"{proxy.url}/console/#/{place}"
    await (page.reload() if page.url == address else page.goto(address))
    await page.wait_for_selector("main[aria-busy=false]")
