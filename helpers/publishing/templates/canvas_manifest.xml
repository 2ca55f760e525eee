<?xml version="1.0" encoding="UTF-8"?>
<manifest identifier="manifest_{{ exam.id }}"
          xmlns="http://www.imsglobal.org/xsd/imsccv1p1/imscp_v1p1">
  <metadata>
    <schema>IMS Content</schema>
    <schemaversion>1.1.3</schemaversion>
  </metadata>
  <organizations/>
  <resources>
    <resource identifier="{{ quiz_id }}" type="imsqti_xmlv1p2">
      <file href="{{ quiz_id }}/{{ quiz_id }}.xml"/>
      <dependency identifierref="settings_{{ exam.id }}"/>
    </resource>
    <resource identifier="settings_{{ exam.id }}" href="{{ quiz_id }}/assessment_meta.xml"
              type="associatedcontent/imscc_xmlv1p1/learning-application-resource">
      <file href="{{ quiz_id }}/assessment_meta.xml"/>
    </resource>
    {% for path in figures %}
    <resource identifier="figure_{{ exam.id }}_{{ loop.index }}" href="{{ path }}"
              type="webcontent">
      <file href="{{ path }}"/>
    </resource>
    {% endfor %}
  </resources>
</manifest>
