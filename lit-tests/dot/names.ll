; Names stay text in the graph and in the name of its file. dot-scops-only leaves the code out.
; REQUIRES: graphviz
; RUN: rm -rf %t && mkdir %t && cd %t && %opt -disable-output -passes=dot-scops-only %s
; RUN: dot -Tsvg 'scops.a%%2F"b\N.dot' | FileCheck %s --implicit-check-not=ret
; CHECK: >SCoPs of a/&quot;b\N<
; CHECK: >%&quot;&lt;x&gt; &amp;amp; \22]&quot;<

define void @"a/\22b\5CN"() {
"<x> &amp; \22]":
  ret void
}
