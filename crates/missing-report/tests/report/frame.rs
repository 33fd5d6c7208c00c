//! The page frame and the charts.

use missing_core::{Note, NoteKind};
use missing_report::{Bar, Bars, Color, Grid, HeatMap, Page, Plot, Section, Width};

const MARKUP: &str = "<script>\"'&</script>";

fn page_with_text_everywhere(text: &str) -> Page {
    let mut grid = Grid::new([text]);
    grid.row([text.to_owned()]);
    let map = HeatMap::new([(text.to_owned(), vec![0.5])]);
    let charts = [
        Bars::new([Bar::new(text, 1.0, text, Color::Gap)]).chart(text, Width::Third),
        map.strips(text, Width::Full, 1),
        map.matrix(text, Width::Full, &[text.to_owned()]),
        Plot::new(text, text).line(text, Color::Ink, [(0.0, 0.0), (1.0, 1.0)]).chart(text, Width::Half),
    ];
    let section = Section::new(text).text(text).hint(text).subheading(text).command(text).list([text.to_owned()]);
    let section = section.grid(grid.clone()).folded(text, grid).charts(charts);
    Page::new(text).subtitle(text).fact(text, text).section(section).notes(&[Note::column(
        NoteKind::Caution,
        text,
        text,
    )])
}

#[test]
fn markup_in_any_string_stays_text() {
    let html = page_with_text_everywhere(MARKUP).document();
    assert!(!html.contains("<script") && !html.contains("\"'"));
    assert!(html.matches("&#60;script&#62;").count() > 20);
}

#[test]
fn a_page_loads_nothing() {
    let html = page_with_text_everywhere("a").document();
    for loader in ["src=", "href=", "url(", "@import", "<link", "<script"] {
        assert!(!html.contains(loader), "{loader}");
    }
}

#[test]
fn the_styles_of_a_fragment_apply_only_inside_it() {
    let html = Page::new("a").fragment();
    assert!(html.starts_with("<div class=\"missing-report\">") && html.ends_with("</div>"));
    let css = html.split_once("<style>").unwrap().1.split_once("</style>").unwrap().0;
    let selectors: Vec<&str> = css.lines().flat_map(|rule| rule.split('{').next().unwrap().split(',')).collect();
    assert!(selectors.len() > 20 && selectors.iter().all(|selector| selector.starts_with(".missing-report")));
}

#[test]
fn bars_are_as_long_as_their_values() {
    let bars = Bars::new([Bar::new("", 1.0, "", Color::Gap), Bar::new("", 4.0, "", Color::Gap)]);
    let svg = bars.chart("", Width::Third).to_string();
    // 300 pixels less two margins of 12.
    assert!(svg.contains("h69v14") && svg.contains(r##"h276v14h-276z" fill="#e0701f""##));
}

#[test]
fn a_million_points_make_a_small_chart() {
    let values: Vec<f64> = (0..1_000_000).map(f64::from).collect();
    let points = || values.iter().map(|&x| (x, x.sin()));
    let plot = Plot::new("x", "y").points("a", Color::Gap, points()).line("b", Color::Ink, points());
    assert!(plot.density("c", Color::Observed, &values).chart("", Width::Full).to_string().len() < 60_000);
}

#[test]
fn odd_values_draw_no_broken_path() {
    for values in
        [&[][..], &[0.0], &[7.0, 7.0], &[f64::NAN, f64::INFINITY, 1.0], &[f64::MIN, f64::MAX], &[1e-300, 2e-300]]
    {
        let plot =
            Plot::new("x", "y").density("", Color::Gap, values).points("", Color::Ink, values.iter().map(|&v| (v, v)));
        let bars = Bars::new(values.iter().map(|&value| Bar::new("a", value, "", Color::Gap)));
        let map = HeatMap::new([("a".to_owned(), values.to_vec())]);
        for chart in
            [plot.chart("", Width::Half), bars.chart("", Width::Half), map.strips("", Width::Half, values.len())]
        {
            let svg = chart.to_string();
            assert!(!svg.contains("NaN") && !svg.contains("inf"), "{values:?}: {svg}");
        }
    }
}
