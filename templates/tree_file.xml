{% import "_tree.html" as tree %}
{% filter in_xml %}
{% call tree.draw(shown.drawing, shown.words) %}
<style>
  svg { font: 13px Helvetica, Arial, sans-serif; text-anchor: middle; }
  .branch { fill: none; stroke: #444; stroke-width: 0.8; }
  rect { fill: none; }
  .label { font-size: 12px; }
  .is-candidate rect { fill: #eee; stroke: #444; }
  .rank, .is-anaphor .word { font-weight: bold; }
</style>
{% endcall %}
{% endfilter %}
