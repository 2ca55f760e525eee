// The pages that the paper and its key share.

#let exam = json("exam.json")
#let MARGIN = 22mm

#let fits-a-page(body) = {
  measure(body, width: page.width - 2 * MARGIN).height <= page.height - 2 * MARGIN
}

// The letter of the version that this page belongs to, and the page's place in that version.
#let header(title) = context {
  let here = here().page()
  let start = query(<version>).filter(mark => mark.location().page() <= here).last()
  let end = query(<end>).find(mark => mark.value == start.value)
  let (first, last) = (start, end).map(mark => mark.location().page())
  let place = [page #(here - first + 1) of #(last - first + 1)]
  if here > last { place = [spare page to work on] }
  set text(size: 9.5pt)
  grid(columns: (1fr, auto), gutter: 1em, title, [*Version #start.value*, #place])
}

// Sets `body(version)` for each version, after the page break `between`.
#let versions(title, size, between, body) = {
  set document(title: title)
  set page(paper: "a4", margin: MARGIN, header: header(title))
  // These fonts come with typst. Ligatures would change how code and ids read.
  set text(font: "Libertinus Serif", size: size, ligatures: false)
  show raw: set text(font: "DejaVu Sans Mono", size: 0.8 * size)
  show heading: set text(size: 16pt)
  for (index, version) in exam.versions.enumerate() {
    if index > 0 { between }
    [#metadata(version.letter) <version>]
    heading[#title: version #version.letter]
    body(version)
    [#metadata(version.letter) <end>]
  }
}
