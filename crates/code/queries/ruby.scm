;; this: self
;; constructor: initialize
;; instantiate: new
;; implicit-this
;; visible: everywhere
;; unknown: nil
;; keeps: dup clone freeze tap
;; common: each map select find first last size length empty? include? push to_s to_a to_h join split keys values fetch
;; common: merge call puts raise require name send delete new inspect nil? read write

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
