;; this: self
;; constructor: initialize
;; instantiate: new
;; implicit-this
;; visible: everywhere
;; unknown: nil
;; keeps: dup clone freeze tap
;; common: each map select find first last size length empty? include? push to_s to_a to_h join split keys values fetch
;; common: merge call puts raise require name send delete new inspect nil? read write
;; queues: perform_later perform_now perform_async perform_in perform_at
;; implicit: to_s inspect hash each method_missing included extended inherited
;; job: perform

(method name: (_) @name) @function
(singleton_method name: (_) @name) @function
(class name: [(constant) @name (scope_resolution name: (_) @name)]) @class
(module name: [(constant) @name (scope_resolution name: (_) @name)]) @class
(superclass (_) @base)
((call !receiver method: (identifier) @_mixin arguments: (argument_list (_) @base)) (#any-of? @_mixin "include" "extend" "prepend"))
((call method: (identifier) @_test arguments: (argument_list . (string) @name) block: (_)) @test (#any-of? @_test "it" "test" "specify"))
(assignment left: (constant) @name right: (_) @value) @variable
(assignment left: (instance_variable) @name right: (_) @value) @field

[(block) (do_block) (lambda)] @scope
(assignment left: (identifier) @binding right: (_) @value)
(method_parameters (identifier) @binding)
(block_parameters (identifier) @binding)
(optional_parameter name: (_) @binding)
(keyword_parameter name: (_) @binding)

(call receiver: (_) @object method: (_) @member) @call
(call !receiver method: (_) @callee) @call
(scope_resolution) @path
(parenthesized_statements (_) @inner) @same
; A name on a line of its own is a call, unless it is a local variable.
(body_statement (identifier) @callee @call)
(then (identifier) @callee @call)
[(constant) (instance_variable)] @use
(argument_list (identifier) @callee @call)
(call receiver: (identifier) @callee @call)
(assignment right: (identifier) @callee @call)
[(binary (identifier) @callee @call) (conditional (identifier) @callee @call) (interpolation (identifier) @callee @call)
 (if condition: (identifier) @callee @call) (unless condition: (identifier) @callee @call) (if_modifier (identifier) @callee @call)
 (unless_modifier (identifier) @callee @call) (unary (identifier) @callee @call) (pair value: (identifier) @callee @call)
 (block_body (identifier) @callee @call) (else (identifier) @callee @call) (element_reference (identifier) @callee @call)]
((call !receiver method: (identifier) @verb arguments: (_)? @options) @rule
  (#any-of? @verb "get" "post" "put" "patch" "delete" "match" "root" "resources" "resource" "namespace" "scope" "member" "collection"))
