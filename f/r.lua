
local p = protocol { name="z", state={n=0, ids={}}, stable={"n"}, messages={M={"k"}}, timers={T={"k"},U={}}, requests={go="go"} }
local function act(ctx,s)
  s.n=s.n+1
  if s.n>40 then return end
  for _=1,math.random(1,3) do
    local r=math.random(1,20)
    local d=({0,0,1,100,100,200,500,1000,math.random(0,3000)})[math.random(1,9)]
    if r<=6 then s.ids[#s.ids+1]=ctx:set_timer(d,"T",{k=s.n})
    elseif r<=8 then s.ids[#s.ids+1]=ctx:set_timer(d,"U")
    elseif r<=10 then if #s.ids>0 then ctx:cancel_timer(s.ids[math.random(math.max(1,#s.ids-2),#s.ids)]) end
    elseif r==11 then ctx:cancel_timers(); ctx:set_timer(d,"U")
    elseif r<=14 then local a=ctx:pids(); ctx:send(a[math.random(1,#a)],"M",{k=s.n})
    elseif r==15 then if #ctx:pids()<7 then ctx:broadcast("M",{k=0}) end
    elseif r==16 then ctx:set_local_time(math.max(0,ctx:local_time()+math.random(-10,10)*100))
    elseif r==17 then ctx:set_variance(({0,0.5,-0.5,1,0.013})[math.random(1,5)])
    elseif r==18 then ctx:tick_lamport()
    elseif r==19 then if math.random(1,4)==1 then ctx:crash_for(d) end
    else ctx:status("s%d",s.n) end
  end
end
p.on_activate=act p.on_start=act p.on_recover=act p.on_message.M=act p.on_timer.T=act p.on_timer.U=act p.on_request.go=act p.on_link=act
p.always("few","all",function(pr,view) expect(pr.state.n~=33 or pr.pid~=2,"33") end)
p.on_round=act
