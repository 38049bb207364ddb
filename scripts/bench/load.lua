-- wrk's half of load.ts, for one thread. Arguments: a file that holds the raw request, the placeholder in it,
-- this run's token prefix, text that every answer must contain, whether to skim the answers, and whether to
-- scatter the tokens.
local worker

function setup(thread)
  worker = thread
end

local function split(text, separator)
  local pieces, from = {}, 1
  while true do
    local first, last = text:find(separator, from, true)
    table.insert(pieces, text:sub(from, first and first - 1))
    if not first then return pieces end
    from = last + 1
  end
end

function init(args)
  local path, placeholder, prefix, expected = args[1], args[2], args[3], args[4]
  local file = assert(io.open(path, "rb"))
  local pieces = split(file:read("*a"), placeholder)
  file:close()
  local token, sent = prefix .. "%0" .. (#placeholder - #prefix) .. "d", 0
  -- Global, so that done() can read them from the thread.
  wrong, first_wrong = 0, nil

  function request()
    if #pieces == 1 then return pieces[1] end
    sent = sent + 1
    local unique = token:format(sent)
    return table.concat(pieces, args[6] == "true" and unique:reverse() or unique)
  end

  if args[5] == "true" then return end

  -- wrk by itself only counts statuses from 400 up.
  function response(status, _, body)
    body = body or ""
    if status == 200 and body:find(expected, 1, true) then return end
    wrong = wrong + 1
    first_wrong = first_wrong or status .. " " .. body:sub(1, 300)
  end
end

function done(summary, latency)
  local errors, wrong = summary.errors, worker:get("wrong")
  if wrong > 0 then print("First wrong answer: " .. worker:get("first_wrong")) end
  print(string.format(
    '{"answers":%d,"bytes":%d,"seconds":%f,"p99Ms":%f,"wrong":%d,"broken":%d}',
    summary.requests, summary.bytes, summary.duration / 1e6, latency:percentile(99) / 1000,
    math.max(wrong, errors.status), errors.connect + errors.read + errors.write + errors.timeout
  ))
end
