<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="ascend-ops check">
  <testsuite name="npu_swiglu on cpu" tests="1" failures="0" errors="0" skipped="0" time="0.001739">
    <testcase classname="npu_swiglu on cpu" name="case 1: self=f16[3, 40]" time="0.001739"></testcase>
  </testsuite>
</testsuites>
