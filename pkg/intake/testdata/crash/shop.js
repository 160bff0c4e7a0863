// Crashes in the way that its first argument names, on the data in its second.
const [how, data] = process.argv.slice(2)
class NotFound extends Error {}
function total(cart) { return cart.items.length }
function must(name) { throw new NotFound(`no customer ${name}`) }
function bill(name) { must(name) }
function ship(name) { must(name) }
async function load(name) { await null; require('fs').readFileSync(`/no/${name}`) }
function ping() { pong() }
function pong() { ping() }
function wrap(name) { try { must(name) } catch (cause) { throw new Error(`failed\nfor ${name}`, { cause }) } }
const ways = {
  cart: () => total(),
  items: () => total({}),
  bill: () => bill(data),
  ship: () => ship(data),
  rejected: () => load(data),
  overflow: () => ping(),
  cause: () => wrap(data),
  logged: () => { try { JSON.parse(data) } catch (e) { console.error('request failed:', e) } },
  harmless: () => console.trace(data),
}
ways[how]()
