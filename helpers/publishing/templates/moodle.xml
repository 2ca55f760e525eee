<?xml version="1.0" encoding="UTF-8"?>
{% set types = {"choice": "multichoice", "number": "numerical", "essay": "essay"} %}
<quiz>
{% for group in exam.groups %}
  <question type="category">
    <category><text>{{ category(exam.name, group.id) }}</text></category>
  </question>
  {% for task in group.tasks %}
  <question type="{{ types[task.form] }}">
    <name><text>{{ group.id }} {{ loop.index }}</text></name>
    <questiontext format="html">
      <text>{{ question_html(task, "@@PLUGINFILE@@") | forceescape }}</text>
      {% if task.png %}
      <file name="{{ figure_name(task) }}" path="/" encoding="base64">{{ base64(task.png) }}</file>
      {% endif %}
    </questiontext>
    <defaultgrade>{{ group.points | decimal }}</defaultgrade>
    {% if task.form == "essay" %}
    <responseformat>editor</responseformat>
    <graderinfo format="html"><text>{{ task.reason | forceescape }}</text></graderinfo>
    {% else %}
    <generalfeedback format="html"><text>{{ task.reason | forceescape }}</text></generalfeedback>
    {% endif %}
    {% if task.form == "choice" %}
    <single>true</single>
    <shuffleanswers>false</shuffleanswers>
    <answernumbering>ABCD</answernumbering>
    {% endif %}
    {% for answer in task.answers %}
    <answer fraction="{{ 100 if answer.is_right else 0 }}" format="html">
      {% if task.form == "choice" %}
      <text>{{ answer.text | forceescape }}</text>
      {% else %}
      <text>{{ answer.value | decimal }}</text>
      <tolerance>{{ task.tolerance | decimal }}</tolerance>
      {% endif %}
      <feedback format="html"><text>{{ feedback_html(answer) | forceescape }}</text></feedback>
    </answer>
    {% endfor %}
  </question>
  {% endfor %}
{% endfor %}
</quiz>
