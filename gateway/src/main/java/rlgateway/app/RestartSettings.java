package rlgateway.app;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import rlgateway.rules.settings.AdminSettings;
import rlgateway.rules.settings.Configuration;

/** The settings that a running process cannot change. */
final class RestartSettings {
    private static final List<Map.Entry<String, Function<Configuration, Object>>> SETTINGS = List.of(
            Map.entry(
                    "listen",
                    configuration -> configuration.listeners().stream()
                            .map(listener -> List.of(
                                    listener.address(),
                                    listener.proxyProtocol(),
                                    listener.certificates().isEmpty()))
                            .toList()),
            Map.entry("workers", Configuration::workers),
            Map.entry("max-header-size", configuration -> configuration.limits().maxHeaderSize()),
            Map.entry("max-uri-size", configuration -> configuration.limits().maxUriSize()),
            Map.entry(
                    "admin.listen",
                    configuration -> Optional.ofNullable(configuration.admin()).map(AdminSettings::listen)));

    private RestartSettings() {}

    /** One error for each that differs. */
    static List<String> changed(Configuration running, Configuration wanted) {
        return SETTINGS.stream()
                .filter(setting -> !setting.getValue()
                        .apply(running)
                        .equals(setting.getValue().apply(wanted)))
                .map(setting ->
                        setting.getKey() + ": a reload cannot change it; restart the gateway, or undo the change")
                .toList();
    }
}
