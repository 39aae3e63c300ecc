//! Code within components and notebooks.

use rutter_code::{Facts, Skip};

use super::check;

const UNITS: (&str, &str) = (
    "units.ts",
    "export function toKnots() {}\nexport class Gust { peak() {} }\nexport function all(): Gust[] {}",
);

#[test]
fn vue() {
    let wind = r#"<template>
  <!-- {{ toKnots(0) }} --> // => -
  <p title="toKnots(0)">it's toKnots(0)</p> // => -
  <p>{{ toKnots(1) < 2 }}</p> // => toKnots
  <input :value="toKnots(2) > 1"> // => toKnots
  <input
    @click.stop="save"> // => save
  <li v-for="(save, at) in all()" :key="at"> // => all
    {{ save.peak() }} // => Gust.peak
  </li>
  <b @click="count++; save()"/> // => save
</template>
<script setup lang="ts" generic="T extends Array<string>">
import { toKnots, all } from './units'
function save() {
  toKnots() // => toKnots
} // The end.</script>
<style>p { width: toKnots(0) }</style> // => -
"#;
    let page = r#"<script>
import WindDial from './Wind.vue'
export default { methods: { reset() {} } }
</script>
<template>
  <WindDial/> // => Wind
  <wind-dial></wind-dial> // => Wind
  <a v-on:click="reset"></a> // => default.reset
</template>
"#;
    check(&[("Page.vue", page), ("Wind.vue", wind), UNITS], &[]);
}

#[test]
fn svelte() {
    let page = r#"<script>
  import { toKnots, all } from './units'
  import Dial from './Dial.svelte'
  function save() {}
</script>
<p>{toKnots('}')}</p> // => toKnots
<p class="a {toKnots(1)}">toKnots(0)</p> // => toKnots
{#each all() as gust, at (gust.id)} // => all
  {#if gust.peak()} // => Gust.peak
  {:else if toKnots()} // => toKnots
  {/if}
  {@const top = toKnots()} // => toKnots
{/each}
<a on:click={save}>Don't</a> // => save
<a use:save {...rest}></a> // => save
{#snippet row(one)}
  <Dial/> // => Dial
{/snippet}
{@render row(1)} // => row
"#;
    check(&[("+page.svelte", page), ("Dial.svelte", "<p></p>"), UNITS], &[]);
}

#[test]
fn astro() {
    let page = "---
import { toKnots, all } from './units'
import Card from './parts/Card.astro'
toKnots() // => toKnots
---
<Card speed={1}/> // => Card
<ul>{all().map(function () { return ( // => all
  <li>It's {toKnots()}</li> // => toKnots
) })}</ul>
<p title='{toKnots()}'></p> // => -
";
    // A component may wrap another of its own name.
    let card = "---\nimport Card from '../parts/Card.astro'\n---\n<Card/> // => Card";
    let files = [("own/Card.astro", card), ("page.astro", page), ("parts/Card.astro", "<p/>")];
    check(&[&files[..], &[UNITS]].concat(), &[]);
}

#[test]
fn a_notebook_has_the_lines_of_its_file() {
    let notebook = r##"{
 "cells": [
  {"cell_type": "markdown", "source": ["def prose(): ..."]},
  {
   "cell_type": "code",
   "outputs": [{"text": ["def printed(): ...", "OUTPUT"]}],
   "source": [
    "%matplotlib inline\n",
    "!pip install wind\n",
    "from units import to_knots\n",
    "def gust():\n",
    "    %time to_knots(\"é\")\n",
    "    files = !ls"
   ]
  },
  {"cell_type": "code", "source": ["%%bash\n", "def shell(): ..."]},
  {"cell_type": "code", "source": "def calm():\n    gust()\ncalm?"},
  {"cell_type": "code", "source": ["def last(): ..."]}
 ]
}"##;
    let notebook = notebook.replace("OUTPUT", &"A".repeat(3 << 20));
    let outline = Facts::of("wind.ipynb", &notebook).unwrap().outline();
    assert_eq!(
        outline,
        [("gust".into(), 11, 13), ("calm".into(), 17, 17), ("last".into(), 18, 18)]
    );

    let one_line = notebook.replace('\n', "");
    let outline = Facts::of("wind.ipynb", &one_line).unwrap().outline();
    assert_eq!(outline, ["gust", "calm", "last"].map(|name| (name.into(), 1, 1)));
    assert!(matches!(Facts::of("wind.ipynb", "{\"cells\": ["), Err(Skip::Unreadable(_))));
}

#[test]
fn a_notebook_calls_modules_in_its_kernels_language() {
    let notebook = |language: &str, first: &str| {
        format!(
            "{{\"cells\": [{{\"cell_type\": \"code\", \"source\": [\n\"{first}\\n\",\n\"to_knots(1)\"\n]}}], \
             \"metadata\": {{\"kernelspec\": {{\"language\": \"{language}\"}}}}}}"
        )
    };
    let python = notebook("python", "from units import to_knots");
    let r = notebook("R", "to_knots <- function(speed) speed");
    let index =
        super::index(&[("a.ipynb", &python), ("b.ipynb", &r), ("units.py", "def to_knots(): ...")]);
    let calls = super::calls(&index).into_iter().filter(|call| !call.is_use);
    let calls = calls.map(|call| (index.path(call.from.file), call.line, index.path(call.to.file)));
    assert_eq!(calls.collect::<Vec<_>>(), [("a.ipynb", 3, "units.py"), ("b.ipynb", 3, "b.ipynb")]);
}

#[test]
fn a_component_that_is_cut_short_anywhere_is_still_read() {
    let whole = "---\né\n---\n<script>f()</script><template><é-a v-for='é in é' :é=é use:é #é=\"{é}\" {é}>{{é}}{#each é as é (é)}{:else if 'é'}{/each}</é-a></template>";
    for (end, _) in whole.char_indices() {
        for path in ["a.vue", "a.svelte", "a.astro"] {
            let outline = Facts::of(path, whole.split_at(end).0).unwrap().outline();
            assert_eq!(outline[0].0, "A", "{path} up to {end}");
        }
    }
}
