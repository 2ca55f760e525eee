<?xml version="1.0" encoding="UTF-8"?>
<quiz identifier="{{ quiz_id }}" xmlns="http://canvas.instructure.com/xsd/cccv1p0">
  <title>{{ exam.name }}</title>
  <quiz_type>assignment</quiz_type>
  <points_possible>{{ exam.points | decimal }}</points_possible>
  <shuffle_answers>false</shuffle_answers>
  <allowed_attempts>1</allowed_attempts>
  <available>false</available>
</quiz>
