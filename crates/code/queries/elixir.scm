;; this: __MODULE__
;; implicit-this
;; visible: everywhere
;; builtin: def defp defmacro defmacrop defmodule defstruct defdelegate defguard defguardp defimpl defprotocol defexception
;; builtin: alias import require use quote unquote if unless case cond with for try receive raise throw exit send spawn self
;; builtin: apply inspect to_string length hd tl elem max min div rem round node match? put_in get_in update_in then tap

; As a `method`, a function is seen only through its module.
; A function's head is written as a call. `@typed` without a type keeps it from counting as one.
((call target: (identifier) @_def (arguments . [
  (identifier) @name
  (call target: (identifier) @name @typed (arguments) @parameters)
  (binary_operator left: [(identifier) @name (call target: (identifier) @name @typed (arguments) @parameters)] operator: "when")])) @function
  (#any-of? @_def "def" "defp" "defmacro" "defmacrop" "defguard" "defguardp" "defdelegate" "defn" "defnp") (#set! method))
((unary_operator operator: "@" operand: (call target: (identifier) @_callback (arguments . [
  (binary_operator left: (call target: (identifier) @name @typed (arguments) @parameters))
  (binary_operator left: (binary_operator left: (call target: (identifier) @name @typed (arguments) @parameters)))]))) @function
  (#any-of? @_callback "callback" "macrocallback") (#set! method))
((unary_operator operator: "@" operand: (call target: (identifier) @_behaviour (arguments (alias) @base))) (#eq? @_behaviour "behaviour"))
((unary_operator operator: "@" operand: (call target: (identifier) @_spec (arguments . [
  (binary_operator left: (call target: (identifier) @typed))
  (binary_operator left: (binary_operator left: (call target: (identifier) @typed)))])))
  (#any-of? @_spec "spec" "type" "typep" "opaque"))
((call target: (identifier) @_def (arguments . (alias) @name)) @module (#any-of? @_def "defmodule" "defprotocol"))
((call target: (identifier) @_def (arguments . (alias) @name @type @base)) @extension (#eq? @_def "defimpl"))
((call target: (identifier) @_test (arguments . (string) @name)) @test (#any-of? @_test "test" "property"))
((unary_operator operator: "@" operand: (call target: (identifier) @name @typed (arguments . (_) @value))) @variable
  (#not-any-of? @name "doc" "moduledoc" "typedoc" "spec" "type" "typep" "opaque" "callback" "macrocallback" "impl" "behaviour"
    "derive" "deprecated" "tag" "moduletag" "describetag" "compile" "dialyzer" "enforce_keys" "optional_callbacks"
    "before_compile" "after_compile" "external_resource"))
(unary_operator operator: "@" operand: (call target: (identifier) @typed))
((call target: (identifier) @_def (arguments [
  (list (atom) @name @variable @spelled)
  (list (keywords (pair key: (keyword) @name @spelled) @variable))
  (keywords (pair key: (keyword) @name @spelled) @variable)]))
  (#any-of? @_def "defstruct" "defexception") (#set! bare))

; A module's name is one name, dots and all.
((call target: (identifier) @_alias (arguments (dot left: (alias) @part right: (tuple (alias) @spelled)))) (#eq? @_alias "alias") (#set! joint "."))
((alias) @spelled (#match? @spelled "\\."))
((call target: (identifier) @_alias (arguments . (alias) @name .)) @import (#eq? @_alias "alias"))
((call target: (identifier) @_alias (arguments . (alias) @name (keywords (pair key: (keyword) @_as value: (alias) @as)))) @import
  (#any-of? @_alias "alias" "require") (#match? @_as "^as:"))
((call target: (identifier) @_alias (arguments (dot right: (tuple (alias) @name @import)))) (#eq? @_alias "alias"))
((call target: (identifier) @_import (arguments . (alias) @name)) @import (#eq? @_import "import") (#set! all))

; A variable hides no function, so only those that are matched against a struct are followed.
(stab_clause) @scope
(binary_operator left: (map (struct (_) @value)) operator: "=" right: (identifier) @binding)
(binary_operator left: (identifier) @binding operator: "=" right: (map (struct (_) @value)))

; A pipe gives one more argument than is written.
(binary_operator operator: "|>" right: [(identifier) @callee @call (call target: (_) @callee) @call])
((call target: (identifier) @_def (arguments . (call target: (identifier) @member) (keywords (pair key: (keyword) @_to value: (alias) @object) @call)))
  (#eq? @_def "defdelegate") (#match? @_to "^to:"))
(call target: (_) @callee (arguments) @arguments) @call
(call target: (dot left: (alias)) @callee) @call
(call target: (identifier) @callee) @call
(dot left: (_) @object right: (identifier) @member) @access
(unary_operator operator: "@" operand: (identifier) @inner) @same
(unary_operator operator: "&" operand: (binary_operator left: (identifier) @use operator: "/"))

(map (struct (_) @of) (map_content (keywords (pair key: (keyword) @key @spelled))) (#set! bare))
; Any other bare name is a local variable.
(unary_operator operator: "@" operand: (identifier) @use)
(alias) @use
