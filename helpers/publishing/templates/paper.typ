#import "pages.typ": exam, fits-a-page, versions
#import "xhtml.typ": xhtml

#let blank(width) = box(width: width, stroke: (bottom: 0.5pt))

#let question(number, task) = grid(
  columns: (2em, 1fr),
  strong[#number.],
  {
    xhtml(task.stem)
    if task.png != none { align(center, image(task.png, alt: task.alt, width: 5in)) }
    xhtml(task.prompt)
    if task.form == "choice" {
      let cells = task.answers.map(answer => ([(#answer.letter)], xhtml(answer.text)))
      grid(columns: (2em, 1fr), row-gutter: 0.8em, ..cells.flatten())
    }
  },
)

// Room to work grows with the minutes that a question takes.
#let room(task) = {
  let each = if task.form == "choice" { 9 } else { 16 }
  let height = calc.clamp(task.minutes * each, 14, 130) * 1mm
  let answer = if task.form != "essay" [
    #if task.form == "choice" [Choice] else [Number] #h(0.4em)
    #box(width: 30mm, height: 9mm, stroke: 0.7pt, baseline: 3mm)
  ]
  block(height: height, width: 100%, above: 0pt, align(bottom + right)[
    #text(size: 9.5pt)[(#task.worth)] #h(1em) #answer
  ])
}

#versions(exam.name, 11pt, pagebreak(to: "odd"), version => {
  v(1.4em)
  [Name #blank(1fr) #h(1em) Student id #blank(40mm)]
  parbreak()
  [#exam.size. No computer. Work in the space below each question, and put the letter of your
    choice, or your number, in its box.]
  for (index, task) in version.tasks.enumerate() {
    let whole = block(
      breakable: false, width: 100%, stroke: (top: 0.4pt), inset: (top: 0.9em),
      question(index + 1, task) + room(task),
    )
    context assert(fits-a-page(whole), message: task.id + " is too long for one page.")
    whole
  }
})
