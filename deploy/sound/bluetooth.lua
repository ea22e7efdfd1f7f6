-- WirePlumber 0.4, on JetPack 7. Nobody logs in, the headset profile is mono, and the earphones must not sleep.
bluez_monitor.properties["with-logind"] = false
bluez_monitor.properties["bluez5.roles"] = "[ a2dp_sink a2dp_source ]"
table.insert(bluez_monitor.rules, {
  matches = { { { "node.name", "matches", "bluez_output.*" } } },
  apply_properties = { ["session.suspend-timeout-seconds"] = 0 },
})
