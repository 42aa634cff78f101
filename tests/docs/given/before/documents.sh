mkdir -p ~/Obsidian/Work
echo 'Ask [[Ada]].' > ~/Obsidian/Work/Billing.md
