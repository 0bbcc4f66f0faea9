"""The pages on a laptop and on projectors, in both themes."""

import pytest

SIZES = [(1024, 768), (1366, 768), (1920, 1080)]

# Our own text whose contrast with what is painted behind it is below WCAG's 4.5.
FAINT_TEXT = """() => {
    const parse = colour => [...colour.match(/[\\d.]+/g).map(Number), 1];
    const over = (top, below) => below.map((c, i) => top[i] * top[3] + c * (1 - top[3]));
    const behind = e => e
        ? over(parse(getComputedStyle(e).backgroundColor), behind(e.parentElement))
        : [255, 255, 255];
    const opacity = e => e ? getComputedStyle(e).opacity * opacity(e.parentElement) : 1;
    const light = colour => colour.map(c => ((c / 255 + 0.055) / 1.055) ** 2.4)
        .reduce((sum, c, i) => sum + c * [0.2126, 0.7152, 0.0722][i], 0.05);
    const ours = '.nsad-line, .nsad-badge, .nsad-step, .nsad-notice, .nsad-table td,'
        + ' [data-testid=stCaptionContainer]';
    return [...document.querySelectorAll(ours)].filter(e => {
        const ink = parse(getComputedStyle(e).color);
        ink[3] *= opacity(e);
        const ratio = light(over(ink, behind(e))) / light(behind(e));
        return e.innerText && Math.max(ratio, 1 / ratio) < 4.5;
    }).map(e => e.innerText);
}"""
TOO_WIDE = """() => [...document.querySelectorAll('.nsad-scroll, .nsad-trace, .stButton')]
    .filter(e => e.getBoundingClientRect().right > innerWidth).map(e => e.innerText)"""


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_every_page_is_legible_and_fits_the_screen(new_user, theme):
    user = new_user(color_scheme=theme)
    user.enter()
    paper = user.page.get_by_test_id("stApp").evaluate("e => getComputedStyle(e).backgroundColor")
    assert (paper == "rgb(255, 255, 255)") == (theme == "light")
    user.load_sample()
    user.wait_for_results()
    steps = "Load, Rules, Fine-tune, Results, Review, Overview, Next month, Projects"
    for step in steps.split(", "):
        user.go(step)
        user.page.wait_for_function("!document.getAnimations().length")
        assert user.page.evaluate(FAINT_TEXT) == []
        for width, height in SIZES:
            user.page.set_viewport_size({"width": width, "height": height})
            user.settle()
            assert user.page.evaluate(TOO_WIDE) == []
