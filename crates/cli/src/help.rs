//! The first screen of `--help`: the everyday commands, and then the others by subject.

use std::fmt::Write;

use clap::Command;

const GROUPS: [(&str, &str); 10] = [
    ("Everyday commands", "setup status install list show route new edit update remove"),
    ("The website and servers", "serve open demo folder"),
    ("Sources", "import scan sources conflicts settle"),
    ("Agents", "agents uninstall sync adopt connect"),
    ("Routing and the tree", "recommend why teach trigger eval embed tree move category"),
    ("Revisions", "history diff publish propose proposal fetch restore archive unarchive purge allow-purged"),
    ("Health and activity", "check approve hold keep-both usage activity doctor"),
    ("Workflows", "workflow"),
    ("A team, and access", "login logout profile bundle key"),
    ("The library", "backup export examples completions"),
];

/// Clap has only one heading for all commands, so the list is written here, from each command's own description.
pub fn with_grouped_commands(command: Command) -> Command {
    let (heading, name) = (command.get_styles().get_header(), command.get_styles().get_literal());
    let mut list = String::new();
    for (title, names) in GROUPS {
        writeln!(list, "{heading}{title}:{heading:#}").ok();
        for subcommand in names.split(' ').filter_map(|name| command.find_subcommand(name)) {
            let about = subcommand.get_about().map(ToString::to_string).unwrap_or_default();
            writeln!(list, "  {name}{:13}{name:#} {about}", subcommand.get_name()).ok();
        }
        list.push('\n');
    }
    let options = format!("{heading}Options:{heading:#}\n{{options}}");
    command.help_template(format!("{{about-with-newline}}\n{{usage-heading}} {{usage}}\n\n{list}{options}"))
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;

    #[test]
    fn each_command_is_in_one_group() {
        let command = crate::Cli::command();
        let mut shown: Vec<_> =
            command.get_subcommands().filter(|it| !it.is_hide_set()).map(Command::get_name).collect();
        let mut grouped: Vec<_> = GROUPS.iter().flat_map(|(_, names)| names.split(' ')).collect();
        shown.sort_unstable();
        grouped.sort_unstable();
        assert_eq!(grouped, shown);
    }
}
