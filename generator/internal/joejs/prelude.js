// Stands in for JOE while a schema file runs, and turns its export into JSON.
(function (global) {
  'use strict';
  // Whatever comes from a running JOE is unknown. As text it carries this mark,
  // and in the result it is a function's source, as in JOE's own exports.
  const mark = '\uE000';
  const unknown = 'function () {}';
  const stringify = JSON.stringify;
  let touches = 0;

  // A loop over something unknown runs once, so that what it builds is unknown too.
  const each = (f) => { if (typeof f === 'function') f(inert, inert); return inert; };
  const inert = new Proxy(function () {}.bind(null), {
    get(_, key) {
      touches++;
      switch (key) {
        case Symbol.toPrimitive: return () => mark;
        case Symbol.iterator: return function* () { yield inert; };
        case 'forEach': case 'map': return each;
        case 'length': return 1;
        default: return typeof key === 'symbol' ? undefined : inert;
      }
    },
    set: () => true,
    has: () => true,
    apply() { touches++; return inert; },
    construct() { touches++; return inert; },
    ownKeys() { touches++; return [mark]; },
    getOwnPropertyDescriptor: () => ({ value: inert, enumerable: true, configurable: true, writable: true }),
  });

  for (const name of ['_joe', 'JOE', '$c', '$J', '$', 'jQuery', 'window', 'document', 'location', 'navigator', 'process', 'Buffer',
    'fetch', 'setTimeout', 'setInterval']) {
    global[name] = inert;
  }
  global.global = global;
  global.console = new Proxy({}, { get: () => () => {} });

  function json(root) {
    let budget = 1e5;
    function plain(v, ancestors) {
      if (--budget < 0) throw new RangeError('the schema holds more than 100,000 values');
      if (typeof v === 'function' || typeof v === 'string' && v.includes(mark) || typeof v === 'number' && !isFinite(v)) return unknown;
      if (typeof v === 'bigint') return String(v);
      if (v === null || typeof v !== 'object') return v;
      if (ancestors.includes(v) || ancestors.length > 16) return unknown;
      if (v instanceof Date) return v.toJSON();
      const inside = [...ancestors, v];
      if (Array.isArray(v)) return Array.from(v, (item) => plain(item, inside));
      return Object.fromEntries(Object.keys(v).map((key) => [key, plain(v[key], inside)]));
    }
    return stringify(plain(root, [])) || 'null';
  }

  // A list that asked JOE or the record anything may lack fields.
  function fields(f, schema) {
    const before = touches;
    const list = f.call(schema, inert);
    return Array.isArray(list) && touches > before ? [...list, unknown] : list;
  }

  return {
    inert,
    fields: (f) => json(fields(f, inert)),
    schema(exported, failed) {
      const schema = typeof exported === 'function' ? exported(inert) : exported;
      if (schema === null || typeof schema !== 'object' || Array.isArray(schema)) return json(schema);
      const read = Object.assign({}, schema);
      if (typeof read.fields === 'function' && !Array.isArray(read.summary && read.summary.fields)) {
        try {
          read.fields = fields(read.fields, schema);
        } catch (error) {
          failed(String(error));
        }
      }
      return json(read);
    },
  };
})(this);
