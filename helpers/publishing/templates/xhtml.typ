// Sets the XHTML and MathML that markup.py makes.

#let elements(node) = node.children.filter(child => type(child) == dictionary)
#let text-in(node) = {
  if type(node) == str { node } else { node.children.map(text-in).sum(default: "") }
}

#let ACCENTS = (
  "^": sym.hat, "~": sym.tilde, "¯": sym.macron,
  "˙": sym.dot, "¨": sym.dot.double, "→": sym.arrow,
)
#let LINES = ("―", "‾", "_")
#let STYLES = ("normal": math.upright, "bold": math.bold, "double-struck": math.bb)

#let token(node) = {
  let signs = text-in(node)
  let style = STYLES.at(node.attrs.at("mathvariant", default: ""), default: it => it)
  if node.tag in ("mn", "mtext") or signs.trim() == "" { style($#signs$.body) }
  else if signs.clusters().len() == 1 { style($#symbol(signs)$.body) }
  else { math.op(signs) }
}

#let space-width(node) = {
  let ems = node.attrs.at("width", default: "").match(regex("^([0-9]*[.]?[0-9]+)em$"))
  if ems == none { 0em } else { float(ems.captures.first()) * 1em }
}

#let is-stack(node) = node.tag == "mtable" or node.attrs.at("linethickness", default: "") == "0"

#let formula(node) = {
  if node.tag in ("mi", "mo", "mn", "mtext") { return token(node) }
  let children = elements(node)
  if node.tag == "mtable" {
    return math.mat(delim: none, align: left, ..children.map(row => elements(row).map(formula)))
  }
  let parts = children.map(formula)
  // The brackets around a matrix or a binomial grow with it.
  for (index, (open, middle, close)) in children.windows(3).enumerate() {
    if is-stack(middle) and text-in(open) in ("(", "[", "{", "|") and close.tag == "mo" {
      let bracketed = math.lr(parts.slice(index, count: 3).sum())
      parts = (..parts.slice(0, index), [], [], bracketed, ..parts.slice(index + 3))
    }
  }
  let all = parts.sum(default: [])
  let mark = if children != () { text-in(children.last()) }
  if is-stack(node) { math.vec(delim: none, ..parts) }
  else if node.tag == "mfrac" { math.frac(..parts) }
  else if node.tag == "msqrt" { math.sqrt(all) }
  else if node.tag == "mroot" { math.root(..parts.rev()) }
  else if node.tag == "msub" { math.attach(parts.at(0), b: parts.at(1)) }
  else if node.tag == "msup" and mark in ("′", "″") {
    math.attach(parts.at(0), tr: math.primes(if mark == "′" { 1 } else { 2 }))
  }
  else if node.tag == "msup" { math.attach(parts.at(0), t: parts.at(1)) }
  else if node.tag in ("msubsup", "munderover") {
    math.attach(parts.at(0), b: parts.at(1), t: parts.at(2))
  }
  else if node.tag == "mover" and mark in ACCENTS { math.accent(parts.at(0), ACCENTS.at(mark)) }
  else if node.tag == "mover" and mark in LINES { math.overline(parts.at(0)) }
  else if node.tag == "munder" and mark in LINES { math.underline(parts.at(0)) }
  else if node.tag == "mover" { math.attach(math.limits(parts.at(0)), t: parts.at(1)) }
  else if node.tag == "munder" { math.attach(math.limits(parts.at(0)), b: parts.at(1)) }
  else if node.tag == "mspace" { h(space-width(node)) }
  // A sign alone in braces takes no space, as in 1{,}000.
  else if children.map(child => child.tag) == ("mo",) { math.class("normal", all) }
  else if node.tag == "mphantom" { hide(all) }
  else if children.any(child => child.attrs.at("fence", default: "") == "true") { math.lr(all) }
  else { all }
}

#let listing(code) = {
  let lines = code.trim("\n", at: end)
  block(inset: (left: 0.8em, y: 0.3em), stroke: (left: 0.6pt), raw(lines, block: true))
}

// Cells wrap between words. Where even that is too wide, the type shrinks.
#let fitted-table(columns, cells, typeset) = layout(room => {
  let ruled(cells) = table(columns: columns, stroke: 0.4pt, inset: (x: 0.65em, y: 0.4em), ..cells)
  let word-by-word(cell) = {
    let words = [#text-in(cell).split().join(linebreak())]
    if cell.tag == "th" { strong(words) } else { words }
  }
  let narrowest = measure(ruled(cells.map(word-by-word))).width
  set text(size: calc.min(1, room.width / narrowest) * 1em)
  ruled(cells.map(typeset))
})

#let typeset(node) = {
  if type(node) == str { return if node == "\n" [ ] else { node.replace("\n", " ") } }
  if node.tag == "math" {
    return math.equation(formula(node), block: node.attrs.display == "block")
  }
  if node.tag == "pre" { return listing(text-in(node)) }
  if node.tag == "code" { return raw(text-in(node)) }
  if node.tag == "br" { return linebreak() }
  if node.tag == "ul" { return list(..elements(node).map(typeset)) }
  if node.tag == "ol" {
    return enum(start: int(node.attrs.at("start", default: 1)), ..elements(node).map(typeset))
  }
  if node.tag == "table" {
    let rows = elements(node).map(elements).sum().map(elements)
    return fitted-table(rows.first().len(), rows.sum(), typeset)
  }
  let body = node.children.map(typeset).sum(default: [])
  if node.tag == "p" { parbreak() + body + parbreak() }
  else if node.tag in ("strong", "th") { strong(body) }
  else if node.tag == "em" { emph(body) }
  else { body }
}

#let xhtml(source) = typeset(xml(bytes("<div>" + source + "</div>")).first())
