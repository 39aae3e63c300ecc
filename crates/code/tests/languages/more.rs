//! Small programs in more languages, with the same markers.

use rutter_code::Facts;

use super::check;

/// The file must define exactly these names.
#[track_caller]
pub fn defines(path: &str, text: &str, names: &str) {
    let outline = Facts::of(path, text).unwrap().outline();
    let mut found: Vec<_> = outline.iter().map(|(name, ..)| name.as_str()).collect();
    found.sort_unstable();
    assert_eq!(found.join(" "), names);
}

#[test]
fn kotlin() {
    let store = "
package app.db
const val LIMIT = 3
interface Sink {
    fun put(item: Item)
}
enum class Mode { FAST, SLOW }
class Item(val weight: Int) {
    fun size() = weight // => +Item.weight
}
open class Base
protected constructor() { fun shut() {} }
class Store(private val items: List<Item>) : Base(), Sink {
    val top: Item? get() = null
    override fun put(item: Item) {
        shut() // => Base.shut
        items.forEach { it.size() } // => Item.size
        for (one in items) one.size() // => Item.size
    }
    fun size() = LIMIT // => +LIMIT
    companion object {
        fun open() = Store(listOf()) // => Store
    }
}
fun Item.polish() {}
";
    let main = "
package app
import app.db.Store as Shelf
import app.db.Mode.FAST
class StoreTest {
    @Test
    fun `opens a store`(sink: Sink, text: String) {
        val store = Shelf.open() // => Store.open
        store.size() // => Store.size
        store.top?.let { it.size() } // => Item.size Store.top
        store.top!!.polish() // => Item.polish Store.top
        sink.put(1) // => Sink.put
        text.size() // => -
        Item(weight = 1) // => +Item.weight Item
        println(FAST) // => +Mode.FAST
    }
}
";
    check(&[("db/Store.kt", store), ("StoreTest.kt", main)], &["StoreTest.opens a store"]);
    defines(
        "Store.kt",
        store,
        "Base Base.shut Item Item.polish Item.size Item.weight LIMIT Mode Mode.FAST Mode.SLOW Sink \
         Sink.put Store Store.items Store.open Store.put Store.size Store.top",
    );
}

#[test]
fn swift() {
    let store = "
let limit = 3
protocol Sink {
    func put(_ item: Item)
}
enum Mode { case fast, slow }
struct Item {
    var weight: Int
    func size() -> Int { weight } // => +Item.weight
}
class Store: Sink {
    var items: [Item] = []
    var top: Item? { nil }
    init(named name: String) {}
    static func open() throws -> Store { fatalError() }
    func size() -> Int { limit } // => +limit
}
extension Store {
    func put(_ item: Item) {
        size() // => Store.size
        items.map { $0.size() } // => Item.size
        items[0].size() // => Item.size
        if let first = top { first.size() } // => Item.size Store.top
    }
}
";
    let test = "
import XCTest
class StoreTests: XCTestCase {
    func testOpens(sink: any Sink, text: String) {
        let store = try Store.open() // => Store.open
        store.put(1) // => Store.put
        let sum = 1 + store.size() // => Store.size
        sink.put(1) // => Sink.put
        text.size() // => -
        Store(named: text) // => Store Store.init
        print(Mode.fast) // => +Mode +Mode.fast
    }
}
";
    check(&[("Store.swift", store), ("Tests/StoreTests.swift", test)], &["StoreTests.testOpens"]);
    defines(
        "Store.swift",
        store,
        "Item Item.size Item.weight Mode Mode.fast Mode.slow Sink Sink.put Store Store.init \
         Store.items Store.open Store.put Store.size Store.top limit",
    );
}

#[test]
fn dart() {
    let store = "
const limit = 3;
enum Mode { fast, slow }
abstract interface class Sink { void put(Item item); }
mixin Tidy { void tidy() {} }
class Item {
  final int weight;
  Item({this.weight = 0}); // => +Item.weight
  int size() { return limit; } // => +limit
}
class Store with Tidy implements Sink {
  final List<Item> items = [];
  Store.empty();
  Item get top { return items[0]; }
  int size() { return 0; }
  void put(Item item) {
    tidy(); // => Tidy.tidy
    items.map((one) => one.size()); // => Item.size
    for (final one in items) one.size(); // => Item.size
  }
}
extension Polish on Item { void polish() {} }
Future<Store> open() async { return Store.empty(); } // => Store.empty
";
    let test = "
import 'package:shop/store.dart';
import 'package:shop/store.dart' as shop;
import 'dart:io' as io;
void main() {
  test('opens', () async {
    final store = await open(); // => open
    store.size(); // => Store.size
    store..put(1); // => Store.put
    store.top.polish(); // => Item.polish Store.top
    shop.open(); // => open
    io.open(); // => -
    const Item(); // => Item Item.Item
    print(Mode.fast); // => +Mode +Mode.fast
  });
}
";
    check(&[("lib/store.dart", store), ("test/store_test.dart", test)], &["main.opens"]);
    defines(
        "store.dart",
        store,
        "Item Item.Item Item.polish Item.size Item.weight Mode Mode.fast Mode.slow Sink Sink.put \
         Store Store.empty Store.items Store.put Store.size Store.top Tidy Tidy.tidy limit open",
    );
}

#[test]
fn scala() {
    let store = "
package app.db
trait Sink { def put(item: Item): Unit }
enum Mode { case Fast, Slow }
case class Item(weight: Int) {
  def size(): Int = weight // => +Item.weight
}
object Store {
  val Limit = 3
  def open() = new Store(Nil) // => Store
}
class Store(items: List[Item]) extends Sink {
  def size(): Int = Store.Limit // => +Store +Store.Limit
  def put(item: Item): Unit = {
    size() // => Store.size
    for (one <- items) one.size() // => Item.size
  }
}
extension (item: Item) def polish(): Unit = ()
";
    let test = r#"
package app
import app.db.{Store as Shelf}
import app.db.Store.open
class StoreSuite extends FunSuite {
  test("opens") {
    val store = Shelf.open() // => Store.open
    store.size() // => Store.size
    store put 1 // => Store.put
    open() // => Store.open
    Item(1).polish() // => Item Item.polish
    "text".size() // => -
  }
}
"#;
    check(&[("db/Store.scala", store), ("StoreSuite.scala", test)], &["StoreSuite.opens"]);
    defines(
        "Store.scala",
        store,
        "Item Item.polish Item.size Item.weight Mode Mode.Fast Mode.Slow Sink Sink.put Store \
         Store.Limit Store.items Store.open Store.put Store.size",
    );
}

#[test]
fn lua() {
    let store = "
local Base = {}
function Base:tidy() end
---@class shop.Store
local Store = setmetatable({}, { __index = Base })
Store.limits = { most = 3 }
function Store.open()
  local self = setmetatable({}, { __index = Store })
  self.count = 0
  return self
end
function Store:put(item)
  self:tidy() -- => Base.tidy
  local options = { quiet = true }
  options.loud = false
  return self.count -- => +Store.count
end
Store.error = function(text)
  error(text) -- => -
end
return Store
";
    let tools = "local function type() end\nreturn { trim = function() end }";
    let spec = "
local Store = require('shop.store')
local trim = require('shop').trim
it('opens', function()
  local store = Store.open() -- => Store.open
  store:put(1) -- => Store.put
  trim() -- => default.trim
  require('shop.store').error() -- => Store.error
  require('json').open() -- => -
  type(store) -- => -
  return Store.limits.most -- => +Store.limits +Store.limits.most +default
end)
---@param stores shop.Store[]
---@param text string
---@return shop.Store?
local function pick(stores, text)
  for _, one in ipairs(stores) do one:put() end -- => Store.put
  text:put() -- => -
end
pick():put() -- => Store.put pick
";
    check(
        &[("lua/shop/init.lua", tools), ("lua/shop/store.lua", store), ("spec/a_spec.lua", spec)],
        &["opens"],
    );
    defines(
        "store.lua",
        store,
        "Base Base.tidy Store Store.count Store.error Store.limits Store.limits.most Store.open \
         Store.put default shop_Store",
    );
}

#[test]
fn elixir() {
    let store = "
defmodule Shop.Store do
  @limit 3
  defstruct [:name, items: []]
  @spec open() :: t # => -
  def open, do: %__MODULE__{}
  def put(store, item) when item > 0 do # => -
    tidy(store) # => Shop.Store.tidy
    store |> tidy(1) |> length() # => Shop.Store.tidy Shop.Store.tidy~2
    __MODULE__.open() # => Shop.Store.open
    Enum.map([], &full?/1) # => &Shop.Store.full?
  end
  def full?(%Shop.Store{} = store) do
    store.items > @limit # => +Shop.Store.items +Shop.Store.limit
  end
  defp tidy(store), do: store
  defp tidy(store, _), do: store
end
defmodule Shop.Text do
  def length(text), do: 0
  def open, do: 0
end
";
    let test = r#"
defmodule Shop.StoreTest do
  alias Shop.{Store, Other}
  alias Shop.Text, as: Words
  import Shop.Store
  test "opens" do
    Store.open() # => Shop.Store.open
    Shop.Text.open() # => Shop.Text.open
    Words.length("") # => Shop.Text.length
    open() # => Shop.Store.open
    File.open("a") # => -
  end
end
"#;
    check(&[("lib/store.ex", store), ("test/store_test.exs", test)], &["Shop.StoreTest.opens"]);
    defines(
        "store.ex",
        store,
        "Shop.Store Shop.Store.full? Shop.Store.items Shop.Store.limit Shop.Store.name \
         Shop.Store.open Shop.Store.put Shop.Store.tidy Shop.Store.tidy~2 Shop.Text \
         Shop.Text.length Shop.Text.open",
    );
}

#[test]
fn zig() {
    let store = "
pub const limit = 3;
pub const Mode = enum { fast, slow };
pub const Item = struct {
    weight: u8,
    pub fn size(self: Item) u8 {
        return self.weight + limit; // => +Item.weight +limit
    }
};
pub const Store = struct {
    items: []const Item,
    const Self = @This();
    pub fn open() !Self {}
    pub fn size(self: *Self) void {
        for (self.items) |item| item.size(); // => Item.size
    }
};
pub fn Queue(comptime T: type) type {
    return struct {
        pub fn size() void {}
    };
}
";
    let file = "const File = @This();\nname: u8,\npub fn size(self: File) void {\n self.tidy(); // => tidy\n}\nfn tidy(self: File) void {}";
    let main = r#"
const std = @import("std");
const shop = @import("store.zig");
const Store = @import("store.zig").Store;
const File = @import("io/File.zig");
fn run(file: *File, item: ?*shop.Item) void {
    file.size(); // => src/io/File.zig#size
    if (item) |one| one.size(); // => Item.size
}
test "opens" {
    var store = try Store.open(); // => Store.open
    store.size(); // => Store.size
    shop.Queue(u8).size(); // => Queue Queue.size
    std.fs.open(); // => -
}
"#;
    let files = [("src/io/File.zig", file), ("src/main.zig", main), ("src/store.zig", store)];
    check(&files, &["opens"]);
    defines(
        "store.zig",
        store,
        "Item Item.size Item.weight Mode Mode.fast Mode.slow Queue Queue.size Store Store.Self \
         Store.items Store.open Store.size limit",
    );
}

#[test]
fn objective_c() {
    let header = r#"
#import <Foundation/Foundation.h>
NS_ASSUME_NONNULL_BEGIN
typedef NS_ENUM(NSInteger, Mode) { ModeFast, ModeSlow };
@protocol Sink <NSObject>
- (void)put:(id)item;
@end
@interface Item : NSObject
- (int)size;
@end
@interface Store : NSObject <Sink> {
    Item *_first;
}
@property (nonatomic, nullable) Item *top API_AVAILABLE(ios(9.0));
+ (instancetype)open NS_SWIFT_NAME(open());
@end
NS_ASSUME_NONNULL_END
"#;
    let body = r#"
#import "Store.h"
static const int Limit = 3;
static void tidy(void) {}
@implementation Item
- (int)size {
    return Limit; // => +Limit
}
@end
@implementation Store
+ (instancetype)open { return nil; }
- (int)size { return 0; }
- (void)put:(id)item {
    [self put:item at:1]; // => Store.put:at:
    [self.top size]; // => Item.size
    [_first size]; // => Item.size
#if TARGET_OS_IOS
    if (item) {
#else
    if (!item) {
#endif
        tidy(); // => tidy
    }
}
- (void)put:(id)item at:(int)place {}
@end
"#;
    let test = "
@implementation StoreTests
- (void)testOpens:(id<Sink>)sink text:(NSString *)text {
    [[Store open] put:text]; // => Store.open Store.put:
    Store *store = nil;
    [store size]; // => Store.size
    [sink put:text]; // => Sink.put:
    [text size]; // => -
    SEL later = @selector(put:at:); // => ?Store.put:at:
    int mode = ModeFast; // => +ModeFast
}
@end
";
    check(
        &[("Store.h", header), ("Store.m", body), ("StoreTests.m", test)],
        &["StoreTests.testOpens:text:"],
    );
    defines(
        "Store.h",
        header,
        "Item Mode ModeFast ModeSlow Sink Sink.put: Store Store._first Store.top",
    );
}

#[test]
fn r() {
    let store = r#"
limit <- 3
Base <- R6Class("Base", public = list(tidy = function() NULL))
Store <- R6::R6Class("Store", inherit = Base,
  public = list(
    count = 0,
    initialize = function() NULL,
    put = function(item) {
      self$tidy() # => Base.tidy
      self$count < limit # => +Store.count +limit
    }
  )
)
open.store <- function(path) {
  made <- Store$new() # => Store Store.initialize
  made
}
`%or%` <- function(a, b) a
"#;
    let test = r#"
test_that("opens", {
  store <- open.store("a") # => open.store
  store$put(1) # => Store.put
  shop::open.store("a") # => open.store
  lapply(1:2, open.store) # => &open.store
  1 %or% 2 # => %or%
  print(1) # => -
})
"#;
    check(&[("R/store.R", store), ("tests/test-store.R", test)], &["opens"]);
    defines(
        "store.R",
        store,
        "%or% Base Base.tidy Store Store.count Store.initialize Store.put limit open.store",
    );
}

#[test]
fn sql() {
    let schema = r#"
CREATE TABLE shop.Items (id int PRIMARY KEY, "weight" int);
CREATE TABLE orders (
  id int,
  item int REFERENCES items (id) -- => +items +items.id
);
ALTER TABLE orders ADD COLUMN paid boolean;
CREATE FUNCTION in_grams(kilos int) RETURNS int AS $$ SELECT kilos * 1000; $$ LANGUAGE sql;
CREATE OR REPLACE FUNCTION stamp() RETURNS trigger AS $body$
DECLARE
  total int := 0;
BEGIN
  IF in_grams(1) > 0 THEN -- => in_grams
    UPDATE orders SET paid = true; -- => +orders +orders.paid
    PERFORM in_grams(2); -- => in_grams
  END IF;
  RETURN NEW;
END;
$body$ LANGUAGE plpgsql;
CREATE PROCEDURE tidy(timestamp with time zone) LANGUAGE sql AS $$ DELETE FROM orders; $$;
ALTER FUNCTION tidy() OWNER TO clerk; -- => -
DO $$ BEGIN
  PERFORM in_grams(3); -- => in_grams
END $$;
COPY orders (id) FROM stdin;
in_grams(4) -- => -
\.
CREATE TRIGGER stamped BEFORE UPDATE ON orders FOR EACH ROW
  EXECUTE PROCEDURE stamp(); -- => stamp
"#;
    let report = "
CREATE VIEW heavy AS SELECT
  IN_GRAMS(1) AS grams, -- => in_grams
  count(*), -- => -
  i.id -- => +items.id
FROM items i -- => +items
WHERE weight > 1; -- => +items.weight
CALL tidy(); -- => tidy
";
    check(&[("report.sql", report), ("schema.sql", schema)], &[]);
    defines("report.sql", report, "heavy heavy.grams");
    defines(
        "schema.sql",
        schema,
        "in_grams items items.id items.weight orders orders.id orders.item orders.paid stamp \
         stamped on orders tidy",
    );
}

#[test]
fn terraform() {
    let network = r#"
variable "region" {}
resource "aws_vpc" "main" {
  region = var.region # => network/main.tf#var.region
}
output "id" {
  value = aws_vpc.main[0].id # => aws_vpc.main
}
"#;
    let main = r#"
data "aws_ami" "base-image" {}
locals {
  name = "${var.region}-web" # => variables.tf#var.region
}
module "net" {
  region = "north" # => network/main.tf#var.region
  source = "./network"
  count  = 1 # => -
}
resource "aws_instance" "web" {
  ami  = data.aws_ami.base-image.id # => data.aws_ami.base-image
  vpc  = module.net.id # => module.net output.id
  big  = 1 < 2 && !local.name # => local.name
  zone = each.value.region # => -
}
"#;
    let variables = r#"variable "region" { default = "north" }"#;
    check(&[("main.tf", main), ("network/main.tf", network), ("variables.tf", variables)], &[]);
    defines("main.tf", main, "aws_instance.web data.aws_ami.base-image local.name module.net");
}
