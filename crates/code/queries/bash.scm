;; visible: everywhere

(function_definition name: (_) @name) @function
(command name: (command_name (word) @callee)) @call
(command argument: (word) @use)
