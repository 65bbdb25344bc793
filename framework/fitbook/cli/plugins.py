import click

from fitbook.cli.options import PLUGIN
from fitbook.host.registry import Registry


@click.command("plugins", params=[PLUGIN])
def command(plugins: tuple[str, ...]) -> None:
    """List the algorithms, exporters and other plugins, and say why any is not in use."""
    sections: dict[str, list[str]] = {"Algorithms": [], "Exporters": [], "Extensions": [], "Not in use": []}
    found = Registry(plugins).plugins
    width = max((len(plugin.name) for plugin in found), default=0)
    for plugin in found:
        described = plugin.algorithm or plugin.exporter
        summary = plugin.fault or (described.summary if described else "Adds metrics or wraps stages.")
        title = "Not in use" if plugin.fault else f"{plugin.kind.title()}s"
        sections[title].append(f"  {plugin.name:{width}}  {summary} [{plugin.origin}]")
    click.echo("\n\n".join("\n".join([f"{title}:", *lines]) for title, lines in sections.items() if lines))
