;; this: self private .self
;; super: super
;; constructor: initialize
;; instantiate: new
;; visible: everywhere
;; unknown: NULL
;; keeps: clone copy

((binary_operator lhs: [(identifier) (string)] @name operator: ["<-" "=" "<<-"] rhs: (call function: (_) @_class)) @class
  (#any-of? @_class "R6Class" "R6::R6Class" "setRefClass" "setClass" "new_class" "S7::new_class" "ggproto"))
(binary_operator lhs: [(identifier) (string)] @name operator: ["<-" "=" "<<-"] rhs: (function_definition parameters: (_) @parameters)) @function
((program (call function: (identifier) @_class arguments: (arguments . (argument value: (string) @name))) @class) (#eq? @_class "setClass"))
((call function: (identifier) @_generic arguments: (arguments . (argument value: (string) @name))) @function (#any-of? @_generic "setGeneric" "setMethod"))
((call function: (_) @_test arguments: (arguments . (argument value: (string) @name))) @test (#any-of? @_test "test_that" "testthat::test_that" "it"))
((argument name: (identifier) @_members value: (call arguments: (arguments (argument name: (_) @name value: (function_definition parameters: (_) @parameters)) @function)))
  (#any-of? @_members "public" "private" "active" "methods"))
((argument name: (identifier) @_members value: (call arguments: (arguments (argument name: (_) @name value: (_) @value) @field)))
  (#any-of? @_members "public" "private" "fields" "slots" "representation" "properties"))
((argument name: (identifier) @_inherit value: (_) @base) (#any-of? @_inherit "inherit" "contains"))
((binary_operator lhs: (extract_operator lhs: (identifier) @_this rhs: (identifier) @name) operator: ["<-" "="] rhs: (_) @value) @field (#any-of? @_this "self" "private"))
(program (binary_operator lhs: (identifier) @name operator: ["<-" "="] rhs: (_) @value) @variable)
(function_definition body: [(call) @return (braced_expression [(call) (identifier)] @return .)])
; A name may hold dots, or anything within backticks.
((identifier) @spelled (#match? @spelled "[.`]"))

(function_definition) @scope
(parameter name: (identifier) @binding)
(binary_operator lhs: (identifier) @binding operator: ["<-" "="] rhs: (_) @value)
(for_statement variable: (_) @binding sequence: (_) @element)

((call function: (identifier) @_call arguments: (arguments . (argument value: (string (string_content) @callee)))) @call (#any-of? @_call "do.call" "new"))
((call function: (identifier) @_same arguments: (arguments . (argument value: (_) @inner))) @same (#any-of? @_same "invisible" "return"))
(call function: (_) @callee) @call
(binary_operator operator: "special" @callee @spelled) @call
(extract_operator lhs: (_) @object rhs: (identifier) @member) @access
(namespace_operator rhs: (identifier) @inner) @same
(parenthesized_expression body: (_) @inner) @same

(argument name: (identifier) @key)
(namespace_operator lhs: (identifier) @key)
(identifier) @use
