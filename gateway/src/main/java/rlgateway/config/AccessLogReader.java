package rlgateway.config;

import static java.util.Objects.requireNonNullElse;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import rlgateway.rules.TemplateSyntax;
import rlgateway.rules.settings.AccessLogSettings;
import rlgateway.rules.settings.AccessLogSettings.Destination;
import rlgateway.rules.settings.AccessLogSettings.Format;
import rlgateway.rules.settings.LogField;

/** Reads the {@code access-log} block. */
final class AccessLogReader {
    private AccessLogReader() {}

    static AccessLogSettings read(Section log, Variables variables) {
        Format format = log.get("format", setting -> format(setting, variables), "text");
        return log.get(
                "path",
                path -> path.is("off") || path.is("stdout")
                        ? new AccessLogSettings(path.is("off") ? Destination.OFF : Destination.STDOUT, null, format)
                        : new AccessLogSettings(Destination.FILE, writable(path), format),
                "stdout");
    }

    private static Path writable(Setting setting) {
        Path file = setting.path().toAbsolutePath();
        Path folder = requireNonNullElse(file.getParent(), file);
        if (!Files.isDirectory(folder)) {
            throw new Mistake("the folder " + folder + " does not exist; create it");
        }
        if (Files.isDirectory(file) || !Files.isWritable(Files.exists(file) ? file : folder)) {
            throw new Mistake(file + " cannot be written; name a file that this user may write");
        }
        return file;
    }

    private static Format format(Setting setting, Variables variables) {
        if (setting.is("text") || setting.is("json")) {
            return setting.is("text") ? new Format.Text() : new Format.Json();
        }
        TemplateSyntax syntax = Variables.syntax(setting.text());
        if (syntax.names().isEmpty() || setting.text().contains("\n")) {
            throw new Mistake("is no format; write text, json, or one line with variables such as \"$status $uri\"");
        }
        List<AccessLogSettings.Part> parts = new ArrayList<>();
        for (String name : syntax.names()) {
            LogField field = LogField.named(name);
            parts.add(field != null ? field : new AccessLogSettings.OfRequest(variables.named(name, setting)));
        }
        return new Format.Custom(syntax.literals(), List.copyOf(parts));
    }
}
