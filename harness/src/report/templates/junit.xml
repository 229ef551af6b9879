<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="sinkcheck" tests="{{ totals.tests }}" failures="{{ totals.failures }}" errors="{{ totals.errors }}" time="{{ totals.time }}">
{% for suite in suites %}
  <testsuite name="{{ suite.name }}" tests="{{ suite.totals.tests }}" failures="{{ suite.totals.failures }}" errors="{{ suite.totals.errors }}" skipped="{{ suite.totals.skipped }}" time="{{ suite.totals.time }}">
    <properties>
  {% for finding in (findings if loop.first else []) %}
      <property name="finding {{ loop.index }}" value="{{ finding }}"/>
  {% endfor %}
  {% for property in properties %}
      <property name="{{ property.name }}" value="{{ property.value }}"/>
  {% endfor %}
    </properties>
  {% for case in suite.cases %}
    {% if case.element or case.events %}
    <testcase name="{{ case.name }}" classname="{{ suite.name }}" time="{{ case.time }}">
      {% if case.details %}
      <{{ case.element }} message="{{ case.message }}" type="{{ case.kind }}">{{ case.details }}</{{ case.element }}>
      {% elif case.element %}
      <skipped message="{{ case.label }}: {{ case.message }}"/>
      {% endif %}
      {% if case.events %}
      <system-out>{{ case.events }}</system-out>
      {% endif %}
    </testcase>
    {% else %}
    <testcase name="{{ case.name }}" classname="{{ suite.name }}" time="{{ case.time }}"/>
    {% endif %}
  {% endfor %}
  </testsuite>
{% endfor %}
</testsuites>
