import pytest
from playwright.sync_api import expect

import logreg_core as lr
from tests.browsing import settle, upload
from tests.pages.looking import opened, shows


@pytest.mark.slow
def test_a_cell_in_another_unit_gets_no_probability_and_an_unstable_model_warns(window, server, tmp_path):
    rows = "".join(f"{40 + 2 * at} kg,{at % 7 * 9}%,{'ab'[at % 2]},{int(at % 3 == 0)}\n" for at in range(30))
    data = lr.load(f"size,share,site,y\n{rows}".encode(), target="y")
    run = lr.train(data, lr.Settings(learning_rate=300, stop="iterations", threshold=200))
    page = opened(window, f"{server.url}/model?run={lr.Store().save(run)}", 5)
    shows(page, "This model comes from an unstable run")

    def enter(size):
        page.get_by_role("textbox", name="size (kg)").fill(size)
        page.keyboard.press("Enter")
        settle(page)

    answer = page.locator(".lab-figures div").filter(has_text="P(y = 1)").locator("dd")

    enter("132 lb")
    shows(page, 'should hold numbers in "kg", but has "132 lb"')
    expect(answer).to_have_count(0)
    enter("60 kg")
    wanted = lr.Model.of(run).predict(b"size,share,site\n60,27%,a\n").probabilities[0]
    expect(answer).to_have_text(f"{wanted:.3f}")

    (tmp_path / "new.csv").write_text("size,share,site\n60 kg,20%,a\n9O,20%,b\n")
    upload(page, tmp_path / "new.csv")
    shows(page, 'Row 2: "size" has "9O"')
