//! The routes of each web framework, with their whole addresses and their handlers.

use rutter_code::Graph;

use crate::index;

#[track_caller]
fn check(files: &[(&str, &str)], expected: &[&str]) {
    let index = index(files);
    let mut graph = Graph::new(&index);
    let line = |(id, address)| {
        let handlers =
            graph.made_by(id).into_iter().map(|call| format!(" {}", index.name(call.to)));
        format!("{address}{}", handlers.collect::<String>())
    };
    let mut found: Vec<String> = Graph::new(&index).routes().into_iter().map(line).collect();
    found.sort();
    assert_eq!(found, expected);
}

#[test]
fn express() {
    let users = "const router = require('express').Router()
function list() {}
function load() {}
router.get('/', list)
router.post('/:id', (request) => load())
router.route('/book').get(list).put(load)
module.exports = router";
    let app = "const app = express()\napp.use('/api/users', require('./users'))\naxios.get('/api/users', options)\napp.get('port')";
    check(
        &[("app.js", app), ("users.js", users)],
        &[
            "GET /api/users list",
            "GET /api/users/book list",
            "POST /api/users/:id load",
            "PUT /api/users/book load",
        ],
    );
}

#[test]
fn fastify() {
    let plugin = "function list() {}
export default async function tides(fastify) {
  fastify.get('/today', { schema: {} }, list)
  fastify.route({ method: ['PUT', 'POST'], url: '/:day', handler: list })
}";
    let app = "import tides from './tides'\napp.register(tides, { prefix: '/v1' })";
    check(
        &[("app.ts", app), ("tides.ts", plugin)],
        &["GET /v1/today list", "PUT|POST /v1/:day list"],
    );
}

#[test]
fn next() {
    check(
        &[
            (
                "src/app/(shop)/cart/[id]/route.ts",
                "export async function GET() {}\nexport const POST = () => 1",
            ),
            ("src/app/page.tsx", "export default function Home() {}"),
            ("pages/api/tides/index.js", "export default function handle() {}"),
            ("other/pages/about.tsx", "export default function About() {}"),
        ],
        &["ANY /api/tides handle", "GET / Home", "GET /cart/[id] GET", "POST /cart/[id] POST"],
    );
}

#[test]
fn fastapi_and_flask() {
    let items = "router = APIRouter(prefix='/items')\n@router.get('/{id}')\nasync def read(id): ...\n@mock.patch('a.b')\ndef other(): ...";
    let main =
        "from . import items\napp = FastAPI()\napp.include_router(items.router, prefix='/v1')";
    let flask = "bp = Blueprint('a', __name__, url_prefix='/auth')\n@bp.route('/login', methods=['GET', 'POST'])\ndef login(): ...\n@bp.route('/out')\ndef out(): ...";
    check(
        &[("app/auth.py", flask), ("app/items.py", items), ("app/main.py", main)],
        &["GET /auth/out out", "GET /v1/items/{id} read", "GET|POST /auth/login login"],
    );
}

#[test]
fn django() {
    let root = "from django.urls import path, include\nurlpatterns = [path('polls/', include('polls.urls'))]";
    let urls = "from django.urls import path\nfrom . import views\nurlpatterns = [\n path('', views.index, name='index'),\n path('<int:id>/', views.Detail.as_view()),\n]";
    check(
        &[
            ("polls/urls.py", urls),
            ("polls/views.py", "def index(request): ...\nclass Detail(View): ..."),
            ("site/urls.py", root),
        ],
        &["ANY /polls index", "ANY /polls/<int:id>/ Detail"],
    );
}

#[test]
fn rails() {
    let routes = "Rails.application.routes.draw do
  root 'users#index'
  resources :users, only: [:index, :show] do
    member do
      post :lock
    end
    resource :profile, only: :edit
  end
  namespace :admin do
    get 'people', to: 'users#index'
  end
end";
    let users = "class UsersController\n def index; end\n def show; end\n def lock; end\nend";
    let admin = "module Admin\n class UsersController\n  def index; end\n end\nend";
    check(
        &[
            ("app/controllers/admin/users_controller.rb", admin),
            ("app/controllers/users_controller.rb", users),
            ("config/routes.rb", routes),
        ],
        &[
            "GET / UsersController.index",
            "GET /admin/people Admin.UsersController.index",
            "GET /users UsersController.index",
            "GET /users/:id UsersController.show",
            "GET /users/:user_id/profile/edit",
            "POST /users/:id/lock UsersController.lock",
        ],
    );
}

#[test]
fn spring() {
    let java = "@RestController @RequestMapping(\"/owners\")
class Owners {
  @GetMapping(\"/{id}\") void show() {}
  @PostMapping void make() {}
  @RequestMapping(value = \"/old\", method = RequestMethod.PUT) void old() {}
}";
    check(
        &[("Owners.java", java)],
        &["GET /owners/{id} Owners.show", "POST /owners Owners.make", "PUT /owners/old Owners.old"],
    );
}

#[test]
fn net_http_and_gin() {
    let go = "package main
import \"example.com/gin\"
func show() {}
func register(group *gin.RouterGroup) { group.GET(\"/:id\", show) }
func main() {
    mux.HandleFunc(\"GET /tides/{day}\", show)
    http.Handle(\"/all\", http.HandlerFunc(show))
    http.Get(\"/client\", body)
    v1 := r.Group(\"/v1\")
    users := v1.Group(\"/users\")
    register(v1.Group(\"/ships\"))
    users.POST(\"\", func(c *gin.Context) { show() })
}";
    check(
        &[("main.go", go)],
        &[
            "ANY /all show",
            "GET /tides/{day} show",
            "GET /v1/ships/:id show",
            "POST /v1/users show",
        ],
    );
}

#[test]
fn axum() {
    let rust = "fn list() {}
fn make() {}
fn users() -> Router { Router::new().route(\"/\", get(list).post(make)) }
fn main() {
    let inner = Router::new().route(\"/a\", routing::delete(list));
    Router::new().nest(\"/users\", users()).nest(\"/in\", inner).route(\"/up\", get(|| async {}));
}";
    check(&[("main.rs", rust)], &["DELETE /in/a list", "GET /up", "GET|POST /users list make"]);
}
