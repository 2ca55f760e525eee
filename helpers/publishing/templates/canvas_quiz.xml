<?xml version="1.0" encoding="UTF-8"?>
{% set types = {"choice": "multiple_choice", "number": "numerical", "essay": "essay"} %}
{# Canvas unwraps a lone tag that has no attribute, and then takes "&lt;" for plain text. #}
{% macro material(html) -%}
{% set wrapped %}<div class="scaling-course">{{ html }}</div>{% endset -%}
<material><mattext texttype="text/html">{{ wrapped | forceescape }}</mattext></material>
{%- endmacro %}
{% macro field(label, entry) -%}
<qtimetadatafield>
  <fieldlabel>{{ label }}</fieldlabel><fieldentry>{{ entry }}</fieldentry>
</qtimetadatafield>
{%- endmacro %}
{# Canvas tells the kinds of feedback apart by words in their ids, so a choice's id is a number. #}
{% macro feedback(id, html) -%}
<itemfeedback ident="{{ id }}_fb"><flow_mat>{{ material(html) }}</flow_mat></itemfeedback>
{%- endmacro %}
{% macro show_feedback(id) %}
          <respcondition continue="Yes">
            <conditionvar>{{ caller() }}</conditionvar>
            <displayfeedback feedbacktype="Response" linkrefid="{{ id }}_fb"/>
          </respcondition>
{% endmacro %}
{% macro full_marks() %}
          <respcondition continue="No">
            <conditionvar>{{ caller() }}</conditionvar>
            <setvar action="Set" varname="SCORE">100</setvar>
          </respcondition>
{% endmacro %}
{% macro compare(how, value) -%}
<var{{ how }} respident="response1">{{ value | decimal }}</var{{ how }}>
{%- endmacro %}
<questestinterop xmlns="http://www.imsglobal.org/xsd/ims_qtiasiv1p2">
  <assessment ident="{{ quiz_id }}" title="{{ exam.name }}">
    <qtimetadata>{{ field("cc_maxattempts", 1) }}</qtimetadata>
    <section ident="root_section">
    {% for group in exam.groups %}
    {% set group_id = quiz_id ~ "_" ~ group.id | urlencode | replace("%", "_") %}
    <section ident="{{ group_id }}" title="{{ group.id }}">
      <selection_ordering>
        <selection>
          <selection_number>1</selection_number>
          <selection_extension>
            <points_per_item>{{ group.points | decimal }}</points_per_item>
          </selection_extension>
        </selection>
      </selection_ordering>
      {% for task in group.tasks %}
      <item ident="{{ group_id }}-{{ loop.index }}" title="{{ group.id }} {{ loop.index }}">
        <itemmetadata>
          <qtimetadata>
            {{ field("question_type", types[task.form] ~ "_question") }}
            {{ field("points_possible", group.points | decimal) }}
          </qtimetadata>
        </itemmetadata>
        <presentation>
          {{ material(question_html(task, "$IMS-CC-FILEBASE$/figures")) }}
          {% if task.form == "choice" %}
          <response_lid ident="response1" rcardinality="Single">
            <render_choice>
              {% for answer in task.answers %}
              <response_label ident="{{ loop.index }}">{{ material(answer.text) }}</response_label>
              {% endfor %}
            </render_choice>
          </response_lid>
          {% else %}
          <response_str ident="response1" rcardinality="Single">
            <render_fib fibtype="{{ 'Decimal' if task.form == 'number' else 'String' }}">
              <response_label ident="answer1"/>
            </render_fib>
          </response_str>
          {% endif %}
        </presentation>
        <resprocessing>
          <outcomes>
            <decvar maxvalue="100" minvalue="0" varname="SCORE" vartype="Decimal"/>
          </outcomes>
          {% call show_feedback("general") %}<other/>{% endcall %}
          {% if task.form == "choice" %}
          {% for answer in task.answers %}
          {% set number = loop.index %}
          {% call show_feedback(number) %}{{ compare("equal", number) }}{% endcall %}
          {% endfor %}
          {% set right = task.answers.index(task.right) + 1 %}
          {% call full_marks() %}{{ compare("equal", right) }}{% endcall %}
          {% elif task.form == "number" %}
          {% call full_marks() %}
              <or>
                {{ compare("equal", task.right.value) }}
                <and>
                  {{ compare("gte", task.right.value - task.tolerance) }}
                  {{ compare("lte", task.right.value + task.tolerance) }}
                </and>
              </or>
          {% endcall %}
          {% call show_feedback("general_incorrect") %}<other/>{% endcall %}
          {% endif %}
        </resprocessing>
        {{ feedback("general", task.reason) }}
        {% if task.form == "choice" %}
        {% for answer in task.answers %}
        {{ feedback(loop.index, feedback_html(answer)) }}
        {% endfor %}
        {% elif task.form == "number" %}
        {{ feedback("general_incorrect", wrong_numbers(task)) }}
        {% endif %}
      </item>
      {% endfor %}
    </section>
    {% endfor %}
    </section>
  </assessment>
</questestinterop>
