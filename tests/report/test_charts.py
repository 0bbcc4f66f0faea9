from nsad.report.charts import error_histogram


def test_each_run_shows_every_case_in_a_bar_that_holds_its_score(findings_of):
    before = findings_of({"a": "odd", "b": "odd", "c": ""})
    figure = error_histogram({"Before": before, "After": findings_of(dict.fromkeys("abc", ""))})
    assert [sum(bars.y) for bars in figure.data] == [1, 2, 3, 0]
    flagged = figure.data[1]
    low, high = flagged.customdata[flagged.y.index(2)]
    assert before.threshold < low <= 9 <= high
    assert [(line.x0, line.yref) for line in figure.layout.shapes] == [
        (before.threshold, "y domain"),
        (before.threshold, "y2 domain"),
    ]


def test_runs_on_different_scales_get_their_own_axes_and_bins(findings_of):
    runs = {"Before": findings_of({"a": "odd", "b": ""}), "After": findings_of({"a": "", "b": ""})}
    figure = error_histogram(runs, one_scale=False)
    assert figure.layout.xaxis.matches is None
    assert max(figure.data[2].x) < 9 / 2 < max(figure.data[0].x)
