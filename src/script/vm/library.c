/* The functions that take the place of Lua's own, where one in Lua would be too slow. */

/* Libraries and the API are read-only, so a script finds each of their names behind an `__index`. */
static inline const TValue *get_field(lua_State *L, Table *t, TString *key) {
  const TValue *own = luaH_getshortstr(t, key);
  if (l_likely(!isempty(own)) || !t->metatable) return own;
  const TValue *parent = luaH_getshortstr(t->metatable, G(L)->tmname[TM_INDEX]);
  const TValue *inherited = ttistable(parent) ? luaH_getshortstr(hvalue(parent), key) : own;
  return isempty(inherited) ? own : inherited;
}

/* A table shows its content, by the function that the registry has as `show`. */
static void push_without_address(lua_State *L, int index) {
  if (!lua_istable(L, index)) {
    if (luaL_getmetafield(L, index, "__name") == LUA_TNIL) lua_pushstring(L, luaL_typename(L, index));
    return;
  }
  lua_getfield(L, LUA_REGISTRYINDEX, "show");
  lua_pushvalue(L, index);
  lua_call(L, 1, 1);
}

/* A limit or a misuse of the API passes through. Only those errors are not strings. */
static int guarded_pcall(lua_State *L) {
  luaL_checkany(L, 1);
  lua_pushboolean(L, 1);
  lua_insert(L, 1);
  int status = lua_pcall(L, lua_gettop(L) - 2, LUA_MULTRET, 0);
  spend(L, 0); /* a `__close` may have put a string in place of such an error */
  if (status != LUA_OK && (status == LUA_ERRMEM || lua_type(L, -1) != LUA_TSTRING))
    return lua_error(L);
  return finishpcall(L, status, 0);
}

static int error_as_text(lua_State *L) {
  lua_settop(L, 2);
  luaL_tolstring(L, 1, NULL);
  lua_replace(L, 1);
  return luaB_error(L);
}

static int assert_as_text(lua_State *L) {
  if (!lua_toboolean(L, 1) && lua_gettop(L) > 1) {
    luaL_tolstring(L, 2, NULL);
    lua_replace(L, 2);
  }
  return luaB_assert(L);
}

static int guarded_setmetatable(lua_State *L) {
  Table *metatable = lua_istable(L, 2) ? hvalue(index2value(L, 2)) : NULL;
  if (fasttm(L, metatable, TM_GC) || fasttm(L, metatable, TM_MODE))
    luaL_error(L, "`__gc` and `__mode` are not available: they depend on when garbage is collected");
  return luaB_setmetatable(L);
}

/* It does not get round the sandbox's own metatables. */
static int guarded_rawset(lua_State *L) {
  luaL_checktype(L, 1, LUA_TTABLE);
  if (!is_guard(hvalue(index2value(L, 1))->metatable)) return luaB_rawset(L);
  lua_settop(L, 3);
  lua_settable(L, 1);
  return 1;
}

/* `with_globals(chunk, globals)`: a function that shares only its code with `chunk`. */
static int with_globals(lua_State *L) {
  luaL_argexpected(L, ttisLclosure(index2value(L, 1)), 1, "chunk");
  LClosure *copy = luaF_newLclosure(L, 1);
  copy->p = clLvalue(index2value(L, 1))->p;
  setclLvalue2s(L, L->top.p, copy);
  L->top.p++;
  luaF_initupvals(L, copy);
  lua_pushvalue(L, 2);
  lua_setupvalue(L, -2, 1);
  return 1;
}

int lanesim_open(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"assert", assert_as_text},
      {"error", error_as_text},
      {"next", ordered_next},
      {"pairs", ordered_pairs},
      {"pcall", guarded_pcall},
      {"rawset", guarded_rawset},
      {"setmetatable", guarded_setmetatable},
      {"sort", stable_sort},
      {"with_globals", with_globals},
      {NULL, NULL},
  };
  luaL_newlib(L, functions);
  return 1;
}
