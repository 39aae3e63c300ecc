//! Links in HTML, and tags with emoji.

use rutter_core::note::Note;

#[test]
fn addresses_in_html_are_links() {
    let text = r#"See <A class=x HREF='b%20c.md#Top'>it</A> and <img alt="a > b" src=p.png>.

<picture>
  <source
     srcset="small.png 1x, big.png 2x">
  <img data-src="no.png" src="R&amp;D.png?raw=true"> <!-- <img src="no.png"> -->
  <a href="https://example.com/a.md"></a><img src="{{ base }}/no.png"><img src="data:image/png;base64,AA">
  <script>write('<img src="no.png">')</script>
</picture>

`<img src="no.png">`

    <img src="no.png">
"#;
    let links = Note::parse("a.md", text).links;
    let found: Vec<_> = links.iter().map(|it| (it.target.as_str(), it.embed, it.line)).collect();
    let expected = [
        ("b c.md", false, 1),
        ("p.png", true, 1),
        ("small.png", true, 5),
        ("big.png", true, 5),
        ("R&D.png", true, 6),
    ];
    assert_eq!(found, expected);
    assert_eq!(links[0].anchor.as_deref(), Some("Top"));
    let (range, new) = links[4].retarget(text, "it's/R&D 2.png").unwrap();
    assert_eq!((text.get(range), new.as_str()), (Some("R&amp;D.png"), "it%27s/R&amp;D%202.png"));
}

#[test]
fn a_tag_may_hold_emoji() {
    let text = "---\ntags: [⭐\u{fe0f}]\n---\n#🌱, #status/🟢 #crew👩\u{200d}🔧 #❤\u{fe0f} #🇳🇴 #\u{fe0f}\u{20e3} #12 #done…\n";
    let expected = ["crew👩\u{200d}🔧", "done", "status/🟢", "❤", "⭐", "🇳🇴", "🌱"];
    assert_eq!(Note::parse("a.md", text).tags, expected);
}
