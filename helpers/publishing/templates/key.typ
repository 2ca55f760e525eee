#import "pages.typ": exam, fits-a-page, versions
#import "xhtml.typ": xhtml

#let right-answer(task) = task.answers.find(answer => answer.is_right)

#let in-short(task) = {
  if task.form == "essay" [written]
  else if task.form == "choice" { right-answer(task).letter }
  else [#xhtml(right-answer(task).text) ± #task.tolerance]
}

#let in-full(answer) = [#if answer.letter != "" [(#answer.letter)] #xhtml(answer.text)]

#let mistake(answer) = [
  #strong(in-full(answer)) \
  Misconception: #emph(xhtml(answer.belief)) #xhtml(answer.why)
  #if answer.refuted_by != "" [See #xhtml(answer.refuted_by).]
]

#let worked(number, task) = block(width: 100%, stroke: (top: 0.4pt), inset: (top: 0.7em), {
  let answer = if task.form == "choice" { in-full(right-answer(task)) } else { in-short(task) }
  let about = [#raw(task.id), #task.worth]
  grid(columns: (1fr, auto), gutter: 1em, strong[#number. Answer: #answer], about)
  xhtml(task.reason)
  let wrong = task.answers.filter(answer => not answer.is_right)
  list(marker: [×], spacing: 0.8em, ..wrong.map(mistake))
})

#versions("Key to " + exam.name, 10pt, pagebreak(), version => {
  let tasks = version.tasks.enumerate(start: 1)
  table(
    columns: (1fr,) * calc.min(4, tasks.len()),
    stroke: 0.4pt,
    ..tasks.map(((number, task)) => [#number. #h(0.4em) #strong(in-short(task))]),
  )
  for (number, task) in tasks {
    let whole = worked(number, task)
    context block(breakable: not fits-a-page(whole), whole)
  }
})
